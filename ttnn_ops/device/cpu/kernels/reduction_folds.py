"""Variance, product and argmax, as folds."""

import math
from dataclasses import dataclass
from functools import partial

from ttnn_ops.device.cpu.folds import Fold, State, Total, Variance, choose, fold_view
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import MULTIPLY
from ttnn_ops.device.cpu.value import Value
from ttnn_ops.registry.ops import reduction as ops
from ttnn_ops.registry.plan import Plan


def _beats(x: Value, best: Value) -> Value:
    return ~(x <= best) & ~best.is_nan()


@dataclass(frozen=True)
class _Argmax(Fold):
    """The largest element so far, and its first position."""

    def start(self, k: KernelCode, first: Value, position: Value) -> State:
        return [first, position]

    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State:
        return choose(k, _beats(x, state[0]), [x, position], state)

    def merge(self, k: KernelCode, a: State, b: State) -> State:
        return choose(k, _beats(b[0], a[0]) | (~_beats(a[0], b[0]) & (b[1] < a[1])), b, a)


def _build(plan: Plan[ops.Reduce], program: CpuProgram, fold: Fold, if_empty: float) -> None:
    tensor, dims, scalar, correction = plan.attributes
    if plan.attributes.length:
        source, target = program.read(tensor), program.write()
        fold_view(program, target, source, dims, fold, scalar=scalar, correction=correction)
    else:
        program.fill(program.write(), if_empty)


ops.var.kernel(CPU)(partial(_build, fold=Variance(root=False), if_empty=math.nan))
ops.std.kernel(CPU)(partial(_build, fold=Variance(root=True), if_empty=math.nan))
ops.prod.kernel(CPU)(partial(_build, fold=Total(MULTIPLY), if_empty=1))
ops.argmax.kernel(CPU)(partial(_build, fold=_Argmax(), if_empty=0))
