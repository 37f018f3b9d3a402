"""The ``compile`` command: build the CUDA kernels of sweep vectors, which needs no GPU."""

import argparse
import contextlib
import importlib.util
import json
import os
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import ttnn_ops
from sweeps.forking import CONTEXT
from sweeps.grid import Vector
from sweeps.request import Request
from sweeps.sources import FAMILY
from sweeps.trial import planned_call
from ttnn_ops.cli.commands import add_command, add_workers_option, positive
from ttnn_ops.device.backends import load_backend
from ttnn_ops.device.cuda.compiler import compile_kernel
from ttnn_ops.device.cuda.kernel import Kernel
from ttnn_ops.device.cuda.program import CUDA, lower
from ttnn_ops.device.mesh_backend import plan_of_one_device
from ttnn_ops.registry.plan import Decline
from ttnn_ops.registry.queries import registered_ops

_CAPABILITIES = (80, 90)
#: The shared memory that a thread block may use on every GPU of compute capability 8.0 or more.
_SHARED_BYTES = 99 << 10


def kernels_of(vectors: Iterable[Vector], each_once: bool = False) -> dict[Kernel, Vector]:
    """Return the kernels that vectors launch, each with the first vector that does."""
    found: dict[Kernel, Vector] = {}
    seen, backend = set(), load_backend(CUDA)
    with ttnn_ops.manage_device(backend="cpu") as device:
        for vector in vectors:
            grid = vector.grid
            if grid.script or grid.refusal is not None or vector.arguments.skip_reason:
                continue
            if (builder := grid.op.kernel_for(backend)) is None:
                continue
            call = planned_call(grid.op, vector.arguments, device, vector.seed)
            with contextlib.suppress(Decline):
                for kernel, *_ in lower(builder, *plan_of_one_device(call)).launches:
                    if not (each_once and (grid.op, kernel.name) in seen):
                        found.setdefault(kernel, vector)
                    seen.add((grid.op, kernel.name))
    return found


def _fault(job: tuple[Kernel, int]) -> str:
    """Compile a kernel, and return what is wrong with it, if anything."""
    try:
        shared = compile_kernel(*job).metadata.shared
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return f"it needs {shared:,} bytes of shared memory" if shared > _SHARED_BYTES else ""


def compile_kernels(options: argparse.Namespace) -> int:
    """Compile the CUDA kernels that sweep vectors launch, with no GPU. Exits 1 if any fails."""
    if importlib.util.find_spec("triton") is None:
        raise ttnn_ops.ArgumentError("Triton is not installed; run pip install 'ttnn_ops[cuda]'")
    os.environ.pop("TRITON_INTERPRET", None)
    every = sorted({FAMILY + op.family for op in registered_ops()})
    request = Request(options.targets or every, options.suite, limit=options.limit)
    kernels = kernels_of(request.select(request.grids()), options.each_once)
    jobs = [(kernel, each) for kernel in kernels for each in options.capability or _CAPABILITIES]
    with ProcessPoolExecutor(options.workers, CONTEXT) as pool:
        faults = [
            f"{kernel.name} of {kernels[kernel].id} for sm_{capability}: {fault}"
            for (kernel, capability), fault in zip(jobs, pool.map(_fault, jobs), strict=True)
            if fault
        ]
    names = sorted({kernel.name for kernel in kernels})
    if options.json:
        print(json.dumps({"compiled": len(jobs) - len(faults), "names": names, "faults": faults}))
    else:
        total = f"{len(kernels):,} variants of {len(names)} kernels"
        print(*faults, f"{total}: {len(jobs):,} compilations, {len(faults)} failed", sep="\n")
    return int(bool(faults))


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "compile", compile_kernels)
    parser.add_argument("targets", nargs="*", metavar="OP", help="an op or a family; default all")
    parser.add_argument("--suite", choices=("smoke", "full"), default="smoke")
    parser.add_argument("--limit", type=positive(int), metavar="N", help="a sample of N vectors")
    parser.add_argument(
        "--each-once", action="store_true", help="only the first variant of each kernel of each op"
    )
    parser.add_argument(
        "--capability", type=positive(int), action="append", help="such as 89; default 80 and 90"
    )
    add_workers_option(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
