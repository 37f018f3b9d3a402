"""Counters, conversions and rotary embeddings, as pointwise work."""

from collections.abc import Callable
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.device.program import Program
from ttnn_ops.device.shared.core import convert
from ttnn_ops.device.shared.transformer import TakeRows
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import experimental as ops
from ttnn_ops.registry.ops.experimental_rotary import MatrixRotary, Rotary, rotary_embedding
from ttnn_ops.registry.plan import Decline, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

ops.typecast.kernel(EVERY_BACKEND)(convert)


@formula(ops.plus_one)
def plus_one(m: Math, x: Number) -> Number:
    return x + 1


@formula()
def next_position(m: Math, x: Number) -> Number:
    return m.where(x < 0, x, m.where(x < 2**31 - 1, x + 1, x))


@formula(cost=2)
def sum_of_products(m: Math, a: Number, b: Number, c: Number, d: Number) -> Number:
    return a * b + c * d


@formula(cost=2)
def difference_of_products(m: Math, a: Number, b: Number, c: Number, d: Number) -> Number:
    return a * b - c * d


def _rotate_halves(program: Program, x: View, cos: View, sin: View) -> None:
    middle = x.shape[3] // 2
    low, high = range(middle), range(middle, 2 * middle)
    for own, other, name in ((low, high, "difference_of_products"), (high, low, "sum_of_products")):
        terms = x.take(3, own), cos.take(3, own), x.take(3, other), sin.take(3, own)
        program.pointwise(program.write().take(3, own), Apply(name, terms))


@rotary_embedding.kernel(EVERY_BACKEND)
def rotate(plan: Plan[Rotary], program: Program, take_rows: TakeRows | None = None) -> None:
    tensor, cos, sin, token = plan.attributes
    if token is None:
        tables = [program.read(each).take(2, range(tensor.shape[2])) for each in (cos, sin)]
    elif take_rows is None:
        raise Decline("a strided view cannot start at a run-time token_index")
    else:
        tables = take_rows(program, (cos, sin), token, 1)
    _rotate_halves(program, program.read(tensor), *tables)


def rotate_by_matrix(
    plan: Plan[MatrixRotary], program: Program, multiply: Callable[[Any, View, View, View], None]
) -> None:
    """`multiply` is a back end's matrix product: it takes the program, a target and two views."""
    x, cos, sin, matrix = map(program.read, plan.attributes[:4])
    for dim, size in enumerate(plan.attributes.corner):
        cos, sin = cos.take(dim, range(size)), sin.take(dim, range(size))
    rotated, side = program.scratch(x.shape, DataType.FLOAT32), matrix.shape[3]
    runs = (x.volume // side, side)
    multiply(program, rotated.reshape(runs), x.reshape(runs), matrix.reshape((side, side)))
    program.pointwise(program.write(), Apply("sum_of_products", (x, cos, rotated, sin)))
