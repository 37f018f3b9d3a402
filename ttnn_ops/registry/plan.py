"""What a rule receives and returns."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Generic, TypeVar

from ttnn_ops.core.errors import TtnnError
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor

Attributes = TypeVar("Attributes")

#: A number that reaches the kernel at run time, so that a new value costs no new plan.
Scalar = Annotated[float, "run-time"]


class Operand(Tensor):
    """What a rule sees of a tensor: its spec without its values. It prints as its argument."""

    __slots__ = ("name", "slot", "source")
    # A tensor's ``==`` is an op; rules and kernels ask whether two operands are the same one.
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __init__(self, spec: TensorSpec, name: str, slot: int, source: int | str) -> None:
        self.spec, self.cell = spec, [None]
        self.name = name
        #: Position among the call's operands.
        self.slot = slot
        #: Position or keyword of the argument that it came from.
        self.source = source

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class ScalarOperand:
    """What a rule sees of a `Scalar`: only whether it is a whole number that fits 64 bits."""

    name: str
    slot: int
    whole: bool

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Plan(Generic[Attributes]):
    """A validated call: the spec of its result, and the attributes that a kernel needs."""

    output: TensorSpec
    attributes: Attributes
    _: KW_ONLY
    #: The input that the result replaces, for an in-place op.
    into: Tensor | None = None
    #: The input whose storage the result shares, so that an in-place op on one shows in both.
    view_of: Tensor | None = None

    @property
    def outputs(self) -> Sequence[TensorSpec]:
        return (self.output,)


@dataclass(frozen=True)
class MultiPlan(Generic[Attributes]):
    """The plan of an op that returns several tensors, in a list or tuple like `outputs`."""

    outputs: Sequence[TensorSpec]
    attributes: Attributes
    #: Makes the op's result from the list of tensors, if it is more than that list.
    arrange: Callable[[list[Tensor]], Any] | None = None

    @property
    def result(self) -> Callable[[list[Tensor]], Any]:
        return self.arrange or (list if isinstance(self.outputs, list) else tuple)


class Decline(TtnnError):
    """Raised by a kernel builder that does not cover a call, with the reason. The fallback runs."""
