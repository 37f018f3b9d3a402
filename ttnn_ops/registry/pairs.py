"""Complex tensors, which are pairs of real ones, and the ops that take them."""

from typing import Any, NamedTuple, ParamSpec, TypeVar

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import Op

P = ParamSpec("P")
Result = TypeVar("Result")

#: A `ComplexTensor`, or a plain tuple of the real and the imaginary part.
Pair = tuple[Tensor, Tensor]


class ComplexTensor(NamedTuple):
    """Two float tensors of one shape and dtype. ``complex_tensor`` makes one."""

    real: Tensor
    imag: Tensor

    def deallocate(self) -> None:
        """Free both parts."""
        for part in self:
            part.deallocate()


class PairOp(Op[P, Result]):
    """An op that takes complex tensors. Its rule, its fallback and the tools see plain tuples."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:
        run: Any = super().__call__
        named = {name: _plain(value) for name, value in kwargs.items()}
        result: Result = run(*map(_plain, args), **named)
        return result


def _plain(value: object) -> object:
    return tuple(value) if isinstance(value, ComplexTensor) else value


def check_floats(value: Tensor | Pair) -> TensorSpec:
    """Return the spec of a float tensor, or of each part of a complex one."""
    first, second = value if isinstance(value, tuple) else (value, value)
    check_dtype(first, FLOAT_DTYPES)
    if (second.shape, second.dtype) != (first.shape, first.dtype):
        raise ArgumentError(f"{second} is {second.spec}; expected {first.spec}, as {first} is")
    return first.spec
