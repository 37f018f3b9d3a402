"""Changes of sharding, which lend the input's bytes or copy a range of rows."""

import math

from ttnn_ops.device.arrange import start_from
from ttnn_ops.device.program import Program
from ttnn_ops.device.shared.core import convert
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import data_movement_sharding as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

ops.interleaved_to_sharded.kernel(EVERY_BACKEND)(convert)
ops.sharded_to_interleaved.kernel(EVERY_BACKEND)(convert)
ops.reshard.kernel(EVERY_BACKEND)(convert)


def _matrix(view: View) -> View:
    return view.reshape((math.prod(view.shape[:-1]), view.shape[-1]))


@ops.interleaved_to_sharded_partial.kernel(EVERY_BACKEND)
def take_rows(plan: Plan[ops.Rows], program: Program) -> None:
    whole, rows, _ = plan.attributes
    program.copy(_matrix(program.write()), _matrix(program.read(whole)).take(0, rows))


@ops.sharded_to_interleaved_partial.kernel(EVERY_BACKEND)
def replace_rows(plan: Plan[ops.Rows], program: Program) -> None:
    whole, rows, part = plan.attributes
    assert part is not None
    target = _matrix(start_from(program, whole))
    program.copy(target.take(0, rows), _matrix(program.read(part)))
