"""Triangles, and the statistics of planes."""

import math
from dataclasses import dataclass
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import STORAGE
from ttnn_ops.device.cpu.folds import Moments, State, Variance, fold_view
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.runs import copy_run, fill_run
from ttnn_ops.device.cpu.value import F64, I64, Type, Value
from ttnn_ops.registry.ops import unary_structured as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _triangle(k: KernelCode, element: Type, upper: bool) -> None:
    width, height = k.size("width"), k.size("height")
    for task in k.tasks():
        source, target = (k.buffer(name, element) + task * width for name in ("source", "target"))
        # The first column on the right of the cut.
        cut = k.at_most(k.at_least(task % height + k.size("diagonal") + int(not upper), 0), width)
        sides = (k.index(0), cut), (cut, width - cut)
        (kept, count), (cleared, rest) = sides[::-1] if upper else sides
        copy_run(k, target + kept, source + kept, count)
        fill_run(k, target + cleared, k.constant(0, element), rest)


def triangle(plan: Plan[ops.Triangle], program: CpuProgram, upper: bool) -> None:
    tensor, diagonal = plan.attributes
    target = program.write()
    source = program.dense(program.read(tensor), target.dtype)
    program.launch(
        _triangle(STORAGE[target.dtype], upper),
        tasks=math.prod(source.shape[:-1]),
        work=source.volume,
        source=source,
        target=target,
        height=source.shape[-2],
        width=source.shape[-1],
        diagonal=diagonal,
    )


@dataclass(frozen=True)
class _Normaliser(Moments):
    """The bits of the mean and of one over the deviation. float32 would lose what cancels."""

    def finish(self, k: KernelCode, state: State) -> list[Value]:
        count, total, squares = state
        scale = 1 / k.intrinsic("sqrt", squares / count)
        return [(total / count).bitcast(I64), scale.bitcast(I64)]


@kernel
def _normalise(k: KernelCode, source_dtype: DataType, target_dtype: DataType) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, blocks, terms = k.size("length"), k.size("blocks"), k.buffer("terms", F64)
    for task in k.tasks():
        row = task // blocks
        mean, scale = terms[row], terms[k.size("rows") + row]
        for column, mask in k.vectors(*k.block(task % blocks, TASK_ELEMENTS, length), k.lanes):
            at = row * length + column
            target.store(at, (source.load(at, k.lanes, mask).to(F64) - mean) * scale, mask)


def normalise(plan: Plan[ops.Rows], program: CpuProgram) -> None:
    tensor, rows, length = plan.attributes
    source, target = program.read(tensor).reshape((rows, length)), program.write()
    terms, blocks = program.scratch((2, rows), DataType.INT64), blocks_of(length, TASK_ELEMENTS)
    fold_view(program, terms, source, [1], _Normaliser())
    program.launch(
        _normalise(source.dtype, target.dtype),
        tasks=rows * blocks,
        work=3 * source.volume,
        source=source,
        target=target,
        terms=terms,
        rows=rows,
        length=length,
        blocks=blocks,
    )


def spread(plan: Plan[ops.Rows], program: CpuProgram, root: bool) -> None:
    tensor, rows, length = plan.attributes
    if length:
        source = program.read(tensor).reshape((rows, length))
        fold_view(program, program.write(), source, [1], Variance(root), scalar=1, correction=0)
    else:
        program.fill(program.write(), math.nan)


ops.tril.kernel(CPU)(partial(triangle, upper=False))
ops.triu.kernel(CPU)(partial(triangle, upper=True))
ops.var_hw.kernel(CPU)(partial(spread, root=False))
ops.std_hw.kernel(CPU)(partial(spread, root=True))
ops.normalize_hw.kernel(CPU)(normalise)
ops.normalize_global.kernel(CPU)(normalise)
