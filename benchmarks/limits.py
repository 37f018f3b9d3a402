"""The machine's limits: memory bandwidth, and the peak rate of multiply-adds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import torch

import ttnn_ops
from benchmarks.results import Results
from benchmarks.timing import Function, interleaved
from ttnn_ops import DataType, Device
from ttnn_ops.device.cpu.kernel import Kernel, KernelCode, kernel
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.target import host_target
from ttnn_ops.device.cpu.value import F32, U32
from ttnn_ops.registry.plan import Operand, Plan

#: float32 elements to copy or read: 256 MB, more than the caches hold.
_ELEMENTS = 1 << 26
_TASKS, _STEPS = 256, 1 << 14
#: Independent sums, enough to hide the latency of a multiply-add.
_CHAINS = 12
#: Places in memory that one thread reads at once, which keeps more loads in flight.
_STREAMS = 4


@dataclass(frozen=True)
class Limits:
    #: Bytes a second: those read and written by a copy, and those only read.
    copy: float
    read: float
    #: By dtype, floating-point operations a second. A multiply-add is two.
    peak: dict[str, float]

    def __str__(self) -> str:
        peaks = ", ".join(
            f"{rate / 1e9:,.0f} GFLOP/s in {name}" for name, rate in self.peak.items()
        )
        bandwidth = f"copy {self.copy / 1e9:,.1f} GB/s, read {self.read / 1e9:,.1f} GB/s"
        return f"Limits: {bandwidth}; peak {peaks}"


@kernel
def _copy(k: KernelCode, past_caches: bool) -> None:
    source, target, length = k.buffer("source", F32), k.buffer("target", F32), k.size("length")
    for task in k.tasks():
        for at in k.loop(task * length, (task + 1) * length, k.lanes):
            (target.stream if past_caches else target.store)(at, source.load(at, k.lanes))


@kernel
def _read(k: KernelCode, streams: int) -> None:
    source, part = k.buffer("source", F32), k.size("length") // streams
    for task in k.tasks():
        totals = [k.variable(k.constant(0, F32.times(k.lanes))) for _ in range(streams)]
        for at in k.loop(0, part, k.lanes):
            for index, total in enumerate(totals):
                total.value += source.load((task * streams + index) * part + at, k.lanes)
        for index, total in enumerate(totals):
            k.buffer("target", F32).store((task * streams + index) * k.lanes, total.value)


@kernel
def _multiply_add(k: KernelCode, paired: bool) -> None:
    source, lanes = k.buffer("source", F32), k.target.lanes
    for task in k.tasks():
        factor = source.load(task, lanes)
        totals = [k.variable(source.load(index, lanes)) for index in range(_CHAINS)]
        for _ in k.loop(0, _STEPS):
            for total in totals:
                if paired:
                    total.value = k.target.dot_pairs(total.value, *[factor.bitcast(U32)] * 2)
                else:
                    total.value = k.fma(factor, factor, total.value)
        for index, total in enumerate(totals):
            k.buffer("target", F32).store((task * _CHAINS + index) * lanes, total.value)


def _launcher(device: Device, source: ttnn_ops.Tensor, code: Kernel) -> Function:
    def build(plan: Plan[Operand], program: CpuProgram) -> None:
        views = {"source": program.read(plan.attributes), "target": program.write()}
        program.launch(code, _TASKS, _ELEMENTS, length=_ELEMENTS // _TASKS, **views)

    plan = Plan(source.spec, Operand(source.spec, "source", 0, 0))
    executable = device.backend.build(build, plan, 1)
    return lambda: executable.run([source.cell[0]])


def _best_rate(amount: float, *functions: Function) -> float:
    """A limit is the best that any way of doing the work reached."""
    return amount / min(min(interleaved(*functions, rounds=2)) for _ in range(3))


def _cpu_peak(run: Callable[[Kernel], Function], dtype: DataType) -> float:
    """Without bfloat16 instructions, bfloat16 is multiplied as float32."""
    target = host_target()
    operations = 2 * _TASKS * _STEPS * _CHAINS * target.lanes
    ways = [False, True] if dtype is DataType.BFLOAT16 and target.has_bfloat16 else [False]
    return max(_best_rate(operations * (1 + way), run(_multiply_add(way))) for way in ways)


def _gpu_peak(dtype: DataType) -> float:
    """A GPU's rate is that of its vendor's largest products."""
    square = torch.randn(8192, 8192, dtype=dtype.torch_dtype, device="cuda")
    return _best_rate(2 * len(square) ** 3, partial(torch.matmul, square, square))


class Traffic(NamedTuple):
    """Ways to copy and to read some bytes. The last of each is the fastest on most machines."""

    nbytes: int
    copies: list[Function]
    reads: list[Function]


@lru_cache(1)
def traffic(device: Device) -> Traffic:
    on_cpu = device.backend.name == "cpu"
    values = torch.ones(_ELEMENTS if on_cpu else 8 * _ELEMENTS, device=device.backend.name)
    ways = Traffic(values.nbytes, [partial(torch.empty_like(values).copy_, values)], [values.sum])
    if on_cpu:
        run = partial(_launcher, device, ttnn_ops.from_torch(values, device=device))
        ways.copies.extend([run(_copy(False)), run(_copy(True))])
        ways.reads.extend([run(_read(1)), run(_read(_STREAMS))])
    return ways


def copy_rate_now(device: Device) -> float:
    """The bandwidth that a shared machine leaves us changes from minute to minute."""
    ways = traffic(device)
    return 2 * ways.nbytes / interleaved(ways.copies[-1], rounds=3, turn=1e-9)[0]


def measure(device: Device) -> Limits:
    ways = traffic(device)
    peak: Callable[[DataType], float] = _gpu_peak
    if device.backend.name == "cpu":
        source = ttnn_ops.from_torch(torch.ones(_ELEMENTS), device=device)
        peak = partial(_cpu_peak, partial(_launcher, device, source))
    return Limits(
        _best_rate(2 * ways.nbytes, *ways.copies),
        _best_rate(ways.nbytes, *ways.reads),
        {dtype.label: peak(dtype) for dtype in (DataType.BFLOAT16, DataType.FLOAT32)},
    )


def saved(results: Results) -> Limits | None:
    return results.rows("limits", Limits).get("machine")


def known(results: Results, device: Device, again: bool = False) -> Limits:
    """Return the saved limits, and measure them first if there are none."""
    limits = None if again else saved(results)
    if limits is None:
        results.put("limits", "machine", limits := measure(device))
        device.release_cached_memory()
    return limits
