"""Merging a graph's pointwise nodes into the nodes that feed them.

Fusion rewrites plans, so it serves every back end: a kernel only sees a deeper expression, or an
epilogue that reads more tensors.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.registry.expression import Apply, Expression, leaves_of, map_leaves
from ttnn_ops.registry.graph import Graph, Node, Value
from ttnn_ops.registry.plan import Operand, Plan, ScalarOperand

Function = TypeVar("Function", bound=Callable[..., None])

_FUSIBLE: set[Callable[..., None]] = set()
_PLAIN_FLOATS = (DataType.BFLOAT16, DataType.FLOAT32)
#: An expression is a tree, so a value that is read twice is spelled out twice.
_MOST_LEAVES = 32
#: Only these may read a bfloat16 value before its rounding. Others, as `floor` and `eq`, may jump.
_CONTINUOUS = frozenset(
    {
        *("add", "subtract", "rsub", "multiply", "divide", "negate", "square", "mac", "addcmul"),
        *("absolute", "maximum", "minimum", "clamp", "relu", "relu_max", "leaky_relu", "elu"),
        *("gelu", "gelu_tanh", "silu", "sigmoid", "tanh", "hardswish", "hardsigmoid", "mish"),
        *("exp", "sqrt", "rsqrt", "reciprocal", "identity", "as_floats"),
    }
)


def fusible(kernel: Function) -> Function:
    """Declare that a kernel takes any expression, as its plan's attributes or their `epilogue`."""
    _FUSIBLE.add(kernel)
    return kernel


def fuse(graph: Graph) -> Graph:
    """Drop the nodes whose results nobody sees, and merge each node into its only reader."""
    kept: list[Node] = []
    readers: dict[Value, set[int]] = defaultdict(set, {value: {-1} for value in graph.outputs})
    for node in reversed(graph.nodes):
        places = set[int]().union(*(readers[value] for value in node.outputs))
        if not places:
            continue
        place = min(places)
        if len(places) == 1 and place >= 0 and (merged := _merge(node, kept[place])):
            kept[place] = merged
        else:
            place = len(kept)
            kept.append(node)
        for value in node.inputs:
            readers[value].add(place)
    return dataclasses.replace(graph, nodes=kept[::-1])


def _is_pointwise(node: Node) -> bool:
    return isinstance(node.plan.attributes, Apply | Operand)


def _expression_of(node: Node) -> Expression | None:
    """Return the expression that gives a node's one float result, if it can be extended."""
    outputs, attributes = node.plan.outputs, node.plan.attributes
    if node.kernel not in _FUSIBLE or len(outputs) != 1 or outputs[0].dtype not in _PLAIN_FLOATS:
        return None
    if not _is_pointwise(node):
        return None if getattr(attributes, "padded_bias", False) else attributes.epilogue
    # An expression is computed in floats if it reads any.
    floats = any(isinstance(x, Operand) and x.dtype in _PLAIN_FLOATS for x in leaves_of(attributes))
    return attributes if floats else None


def _formulas(expression: Expression) -> set[str]:
    if not isinstance(expression, Apply):
        return set()
    return {expression.formula}.union(*map(_formulas, expression.arguments))


def _seen_from(spec: TensorSpec, own: TensorSpec, other: TensorSpec) -> TensorSpec | None:
    """Return a spec that broadcasts to `other` as `spec` does to `own`, its reshaped twin."""
    if own.shape == other.shape:
        return spec
    if spec.dtype.is_block:
        return None
    if spec.volume == own.volume:
        return spec.replace(shape=other.shape)
    if spec.volume == 1:
        return spec.replace(shape=())
    widths = {(1, *each.shape)[-1] for each in (spec, own, other)}
    return spec.replace(shape=(spec.volume,)) if widths == {spec.volume} else None


def _merge(first: Node, second: Node) -> Node | None:
    """Return one node that does the work of both, or ``None``."""
    inner, outer = _expression_of(first), _expression_of(second)
    if inner is None or outer is None or not _is_pointwise(second):
        return None
    made, result = first.plan.outputs[0], second.plan.outputs[0]
    formulas = _formulas(outer)
    if made.volume != result.volume or not made.volume or "as_integers" in formulas:
        return None
    # A bare tensor is a conversion, and to round is the purpose of that.
    if made.dtype is DataType.BFLOAT16 and (isinstance(inner, Operand) or formulas - _CONTINUOUS):
        return None

    operands, moved = list(first.operands), dict[Any, Any]()
    for leaf in dict.fromkeys(leaves_of(outer)):
        if isinstance(leaf, ScalarOperand):
            moved[leaf] = dataclasses.replace(leaf, slot=len(operands))
        elif not isinstance(leaf, Operand):
            continue
        elif second.operands[leaf.slot] is first.outputs[0]:
            moved[leaf] = inner
            continue
        elif spec := _seen_from(leaf.spec, result, made):
            moved[leaf] = Operand(spec, leaf.name, len(operands), -1)
        else:
            return None
        operands.append(second.operands[leaf.slot])
    merged = map_leaves(outer, lambda leaf: moved.get(leaf, leaf))
    # The second node may only have named the value as the tensor that its result replaces.
    if not any(each is inner for each in moved.values()) or len(leaves_of(merged)) > _MOST_LEAVES:
        return None
    attributes = merged if _is_pointwise(first) else first.plan.attributes._replace(epilogue=merged)
    plan = Plan(made.replace(dtype=result.dtype), attributes)
    return Node(first.name, first.kernel, plan, operands, second.outputs)
