"""PyTorch models in eager, under the default torch.compile back end, and under ours."""

import argparse
import os
import statistics
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

import ttnn_ops
from benchmarks.models.summary import REQUIRED_PCC
from benchmarks.models.workloads import CHECKPOINTS, Forward
from benchmarks.processes import in_new_process
from benchmarks.results import Results
from benchmarks.table import Goal, Table, goal_table, print_tables, times
from benchmarks.timing import interleaved, seconds_of, show
from ttnn_ops.debug.correlation import Correlation
from ttnn_ops.device.cpu.disk_cache import DIRECTORY_VARIABLE

#: Each model's checkpoint, the class that loads it, and the shape of its input.
MODELS = {
    "bert": (CHECKPOINTS["bert"], "AutoModel", (1, 128)),
    "gpt2": ("openai-community/gpt2", "AutoModelForCausalLM", (1, 128)),
    "vit": ("google/vit-base-patch16-224", "AutoModelForImageClassification", (1, 3, 224, 224)),
    "resnet": (CHECKPOINTS["resnet"], "AutoModelForImageClassification", (1, 3, 224, 224)),
    "llama": (CHECKPOINTS["llama"], "AutoModelForCausalLM", (1, 128)),
}
#: The speed-up over eager that each dtype aims at.
GOALS = {"float32": 2.0, "bfloat16": 1.5}
_COMPILE_SHARE = 1 / 3
_CACHES = (DIRECTORY_VARIABLE, "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")


@dataclass(frozen=True)
class Row:
    model: str
    dtype: str
    #: Seconds a forward pass.
    eager: float
    default: float
    ours: float
    #: Seconds for the first two calls, with empty caches.
    default_ready: float
    ours_ready: float
    #: Of our first output against eager's.
    pcc: float


def _load(name: str, dtype: torch.dtype) -> tuple[Forward, torch.Tensor]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    checkpoint, loader, shape = MODELS[name]
    model = getattr(transformers, loader).from_pretrained(checkpoint, dtype=dtype)
    torch.manual_seed(0)
    given = torch.randint(2000, 20_000, shape) if len(shape) == 2 else torch.randn(shape).to(dtype)
    return Forward(model).eval(), given


def _measure(name: str, dtype: str, backend: str) -> Row:
    model, given = _load(name, getattr(torch, dtype))
    model, given = model.to(backend), given.to(backend)
    ttnn_ops.CONFIG.throw_exception_on_fallback = True
    with tempfile.TemporaryDirectory() as cache, torch.no_grad():
        os.environ.update(dict.fromkeys(_CACHES, cache))
        # Neither back end pays for importing the tracer. What else it keeps favours the second.
        torch.compile(torch.nn.Linear(1, 1), backend="aot_eager")(torch.ones(1))
        ours = torch.compile(model, backend="ttnn_ops", options={"backend": backend})
        calls: list[Callable[[], Any]] = [
            partial(each, given) for each in (model, torch.compile(model), ours)
        ]
        expected = calls[0]()
        ours_ready, default_ready = (2 * seconds_of(call, 2) for call in calls[:0:-1])
        eager, default, own = interleaved(*calls, rounds=9, turn=0.2, budget=10, warm=True)
        pcc = Correlation.of(expected.cpu().double(), ours(given).cpu()).pcc
    return Row(name, dtype, eager, default, own, default_ready, ours_ready, pcc)


def timings(rows: Iterable[Row]) -> Table:
    header = ["Model", "Dtype", "Eager", "Default", "Ours", "Over eager", "Over default"]
    lines = [
        [
            *(row.model, row.dtype, *map(show, (row.eager, row.default, row.ours))),
            *(times(row.eager / row.ours), times(row.default / row.ours)),
            *(show(row.default_ready), show(row.ours_ready), f"{row.pcc:.6f}"),
        ]
        for row in rows
    ]
    return Table("torch.compile", [*header, "Default ready", "Ours ready", "PCC"], lines)


def goals(rows: Iterable[Row]) -> Table:
    found, rows = [], list(rows)
    for dtype, wanted in GOALS.items():
        if not (own := [row for row in rows if row.dtype == dtype]):
            continue
        mean, models = statistics.geometric_mean, f"{dtype}, {len(own)} of {len(MODELS)} models"
        eager = mean(row.eager / row.ours for row in own)
        default = mean(row.default / row.ours for row in own)
        share = mean(row.ours_ready / row.default_ready for row in own)
        found += [
            Goal(f"Over eager ({models})", times(eager), times(wanted), eager >= wanted),
            Goal(f"Over the default back end ({models})", times(default), times(1), default > 1),
            Goal(
                f"Share of its compile time ({models})",
                f"{share:.0%}",
                f"{_COMPILE_SHARE:.0%}",
                share <= _COMPILE_SHARE,
            ),
        ]
    return goal_table("torch.compile, as geometric means", found)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", action="append", choices=MODELS)
    parser.add_argument("--dtype", action="append", choices=GOALS)


def run(options: argparse.Namespace, results: Results, device: ttnn_ops.Device) -> bool:
    if options.random_weights:
        raise SystemExit("this benchmark runs the published checkpoints; drop --random-weights")
    rows = []
    for name in options.model or MODELS:
        for dtype in options.dtype or GOALS:
            print(name, dtype, flush=True)
            rows.append(in_new_process(partial(_measure, name, dtype, options.backend)))
            results.put("compiled", f"{name} {dtype}", rows[-1])
    print_tables(timings(rows), goals(rows))
    return all(row.pcc >= (0.9999 if row.dtype == "float32" else REQUIRED_PCC) for row in rows)
