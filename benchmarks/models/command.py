"""The ``models`` command."""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial

import torch

import ttnn_ops
from benchmarks import limits
from benchmarks.models import in_torch, llama_cpp, ours, runtimes, summary, workloads
from benchmarks.models.contender import Contender, Unavailable
from benchmarks.models.summary import OURS, REQUIRED_PCC, Row
from benchmarks.models.workloads import Workload
from benchmarks.results import Results
from benchmarks.table import print_tables
from benchmarks.timing import interleaved

PEERS: dict[str, Callable[[Workload, str], Contender]] = {
    "eager": in_torch.eager,
    "torch.compile": in_torch.compiled,
    "onnxruntime": runtimes.onnx_runtime,
    "openvino": runtimes.openvino,
    "llama.cpp": llama_cpp.contender,
}
_READS = 16
#: By name: a contender, and its output's PCC against transformers in float32.
Field = dict[str, tuple[Contender, float]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    workloads.add_arguments(parser)
    parser.add_argument("--peer", action="append", choices=[*PEERS, "none"], help="all by default")
    parser.add_argument("--skip", action="append", choices=[OURS, *PEERS], default=[])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--budget", type=float, default=3, help="seconds for each contender")
    parser.add_argument("--check", action="store_true", help="export, compile and check; no timing")


def _field(workload: Workload, names: list[str], device: ttnn_ops.Device) -> tuple[Field, bool]:
    """Build and check each contender. Return those that ran, and whether all is well."""
    builders = {name: partial(peer, workload, device.backend.name) for name, peer in PEERS.items()}
    builders[OURS] = partial(ours.contender, workload, device)
    field: Field = {}
    references: dict[tuple[int, ...], torch.Tensor] = {}
    well = True
    for name in names:
        print(f"  {name}: ", end="", flush=True)
        try:
            contender = builders[name]()
        except Unavailable as reason:
            print(f"left out: {reason}")
            continue
        except Exception as error:
            print(f"FAILED: {type(error).__name__}: {error}")
            well = False
            continue
        key = (len(contender.output), *(contender.tokens or ()))
        if key not in references:
            references[key] = contender.expected(workload)
        pcc = ttnn_ops.compare(references[key], contender.output).pcc
        right = pcc >= REQUIRED_PCC
        print(f"runs in {contender.precision}, PCC {pcc:.5f}{'' if right else ': WRONG'}")
        field[name], well = (contender, pcc), well and right
    return field, well


def _timed(
    workload: Workload,
    field: Field,
    options: argparse.Namespace,
    started: float,
    device: ttnn_ops.Device,
) -> Iterator[Row]:
    runs = [contender.run for contender, _ in field.values()]
    decodes = workload.name == "llama"
    memory = limits.traffic(device)

    def read() -> None:
        """Give the bandwidth of the same turns: a shared machine's changes by the minute."""
        for _ in range(_READS * decodes):
            memory.reads[-1]()

    *seconds, reading = interleaved(
        *runs,
        read,
        rounds=options.rounds,
        turn=1e-9 if decodes else 0.2,
        budget=options.budget,
        pause=0.1,
        warm=True,
    )
    layers = [each for each in workload.model.modules() if isinstance(each, torch.nn.Linear)]
    for (name, (contender, pcc)), each in zip(field.items(), seconds, strict=True):
        yield Row(
            model=workload.name,
            case=workload.case,
            dtype=workload.dtype,
            contender=name,
            precision=contender.precision,
            seconds=each / workload.sizes[1] if decodes else each,
            pcc=pcc,
            run=started,
            weights=sum(layer.weight.numel() for layer in layers) if decodes else 0,
            compiled=contender.compiled,
            bandwidth=_READS * decodes * memory.nbytes / reading,
        )


@torch.no_grad()
def run(options: argparse.Namespace, results: Results, device: ttnn_ops.Device) -> bool:
    """Time the selected workloads, and return whether every contender ran and was right."""
    chosen = workloads.selected(options)
    names = [OURS, *(name for name in PEERS if name in (options.peer or PEERS))]
    names = [name for name in names if name not in options.skip]
    passed, started = True, time.time()
    for workload in chosen:
        print(workload, flush=True)
        field, well = _field(workload, names, device)
        passed &= well
        if not options.check:
            for row in _timed(workload, field, options, started, device):
                results.put("models", f"{workload}|{row.contender}", row)
                print(f"  {row.contender:<14}{row.speed()}", flush=True)
        del field
    if not options.check:
        titles = set(map(str, chosen))
        rows = [row for row in results.rows("models", Row).values() if str(row.workload) in titles]
        print_tables(summary.timings(rows), summary.goals(rows))
    return passed
