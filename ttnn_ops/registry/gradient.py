"""What backward ops share: their plan, their keywords and their declaration."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, ParamSpec

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_broadcast
from ttnn_ops.registry.pairs import ComplexTensor, Pair, PairOp, check_floats
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import MultiPlan
from ttnn_ops.registry.write_back import write_back

P = ParamSpec("P")

#: The keywords that name tensors to overwrite with the first and the second gradient.
TARGETS = ("input_grad", "other_grad")
_TARGET_SPELLINGS = {"input_a_grad": "input_grad", "input_b_grad": "other_grad"}
_PAIR_SPELLINGS = {"input_tensor": "input_tensor_a"} | dict.fromkeys(
    ("other_tensor", "scalar", "bias"), "input_tensor_b"
)


class OneGradient(Compute, total=False):
    input_grad: Tensor | None
    input_a_grad: Tensor | None


class Gradients(OneGradient, total=False):
    are_required_outputs: Sequence[bool]
    other_grad: Tensor | None
    input_b_grad: Tensor | None


class Backward(NamedTuple):
    grad: Tensor | Pair
    #: The forward op's operands that have a gradient, required or not.
    inputs: Sequence[Tensor | Pair]
    required: Sequence[bool]
    #: The forward op's other arguments.
    settings: Mapping[str, Any]


class GradientOp(PairOp[P, list[Any]]):
    """A backward op. It returns a list with a tensor, a complex tensor or ``None`` per operand."""

    def __init__(
        self,
        rule: Callable[P, MultiPlan[Backward]],
        name: str | None = None,
        forward: str | None = None,
        accuracy: Accuracy = Accuracy.COMPOSED,
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        spellings = {**_TARGET_SPELLINGS, **(spellings or {})}
        super().__init__(rule, accuracy, name=name, family="backward", spellings=spellings)
        self.__name__ = self.__qualname__ = self.name
        #: The name of the op whose gradient this is.
        self.forward = forward or self.name.removesuffix("_bw")

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[Any]:
        gradients = super().__call__(*args, **kwargs)
        given = self.parameters.respell(kwargs)
        # A plan with several results has no `into`. The rule gave each result its target's spec.
        for index, target in enumerate(map(given.get, TARGETS)):
            if target is not None and gradients[index] is not None:
                write_back(self.name, {TARGETS[index]: (target, gradients[index])})
                gradients[index] = target
        return gradients


def plan_gradients(
    grad: Tensor | Pair,
    operands: Sequence[object],
    keywords: Mapping[str, Any],
    shape: Sequence[int] | None = None,
    **settings: Any,
) -> MultiPlan[Backward]:
    """Plan a gradient for each tensor among the operands.

    `shape` is that of the forward op's result, if it is not the one that the operands broadcast to.
    """
    inputs: list[Any] = [each for each in operands if isinstance(each, Tensor | tuple)]
    specs = [check_floats(each) for each in inputs]
    if shape is None:
        shape = ()
        for each in inputs:
            shape = check_broadcast(shape, first_part(each))
    if check_floats(grad).shape != shape:
        raise ArgumentError(
            f"{first_part(grad)} has shape {tuple(first_part(grad).shape)}; "
            f"the forward op's result has {tuple(shape)}"
        )
    required = list(keywords.get("are_required_outputs", [True] * len(inputs)))
    if len(required) < len(inputs) or not any(required := required[: len(inputs)]):
        raise ArgumentError(
            f"are_required_outputs is {keywords['are_required_outputs']}; "
            f"expected {len(inputs)} flags, at least one of them True"
        )
    for index, target in enumerate(map(keywords.get, TARGETS)):
        if target is not None:
            specs[index] = _check_target(target, inputs[index] if index < len(inputs) else None)
    widths = [2 if isinstance(each, tuple) else 1 for each in inputs]
    counts = [width * wanted for width, wanted in zip(widths, required, strict=True)]
    outputs = [spec for spec, count in zip(specs, counts, strict=True) for _ in range(count)]
    attributes = Backward(grad, inputs, required, settings)
    return MultiPlan(outputs, attributes, functools.partial(_arrange, counts))


def check_same_kind(grad: Tensor | Pair, *operands: object) -> None:
    """Refuse a mixture of complex tensors with real tensors or numbers."""
    if any(isinstance(each, tuple) != isinstance(grad, tuple) for each in operands):
        raise ArgumentError("grad_tensor and the operands must all be complex, or all be real")


def first_part(value: Tensor | Pair) -> Tensor:
    return value[0] if isinstance(value, tuple) else value


def _check_target(target: Tensor, operand: Tensor | Pair | None) -> TensorSpec:
    if not isinstance(operand, Tensor):
        raise ArgumentError(f"{target} is given, but its operand is not a real tensor")
    if target.shape != operand.shape:
        raise ArgumentError(
            f"{target} has shape {tuple(target.shape)}; {operand} has {tuple(operand.shape)}"
        )
    return check_floats(target)


def _arrange(counts: Sequence[int], tensors: list[Tensor]) -> list[Any]:
    rest = iter(tensors)
    groups = [[next(rest) for _ in range(count)] for count in counts]
    return [ComplexTensor(*each) if len(each) == 2 else next(iter(each), None) for each in groups]


_DOCSTRING = """Compute the gradient of ``{forward}``.

The result is the list :math:`[{formula}]`.{note}

Args:
{arguments}

Example:
    >>> def tensor(value):
    ...     return ttnn_ops.full([1], value, ttnn_ops.float32, device=device)
    >>> gradients = ttnn_ops.{name}(tensor(2), {call})
    >>> [round(ttnn_ops.to_torch(each).item(), 4) for each in gradients]
    {result}
"""
_SHARED_ARGUMENTS = {
    "grad_tensor": ":math:`g`, the gradient with respect to the forward op's result.",
    "are_required_outputs": "A flag for each gradient. ``False`` puts ``None`` in its place.",
    "input_grad": "A tensor to overwrite with the first gradient.",
    "other_grad": "A tensor to overwrite with the second gradient.",
}


def declare(
    rule: Callable[P, MultiPlan[Backward]],
    name: str,
    formula: str,
    example: tuple[str, list[float]],
    *,
    forward: str | None = None,
    note: str = "",
) -> GradientOp[P]:
    """Declare a pointwise backward op.

    Args:
        rule: A rule that several ops share. Its docstring describes its own parameters.
        name: The op's name.
        formula: Each gradient, in LaTeX.
        example: The arguments after a gradient of 2, and the results that the formula gives.
        forward: The forward op, if its name is not this one's without ``_bw``.
        note: More for the docstring.
    """
    names = rule.__code__.co_varnames[: rule.__code__.co_argcount]
    spellings = _PAIR_SPELLINGS if "input_tensor_b" in names else {}
    if "input_tensor_c" in names:
        spellings = {"scalar": "input_tensor_c"}
    operation = GradientOp(rule, name, forward, spellings=spellings)
    first, *rest = (f"{key}: {text}" for key, text in _SHARED_ARGUMENTS.items())
    shared = rest if "input_tensor_b" in names else rest[1:2]
    arguments = "\n".join([first, inspect.getdoc(rule) or "", *shared])
    operation.__doc__ = _DOCSTRING.format(
        forward=operation.forward,
        formula=formula,
        note=note and f" {note}",
        arguments=textwrap.indent(arguments, "    "),
        name=name,
        call=example[0],
        result=example[1],
    )
    return operation
