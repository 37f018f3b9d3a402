"""What a kernel builder writes to: buffers, and the primitives that every back end has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression, map_leaves
from ttnn_ops.registry.plan import Operand


class Program(ABC):
    """A list of launches under construction.

    Slots number the call's operands, then its outputs, then scratch buffers. Kernels see no block
    formats: `read` unpacks them and `write` has them packed at the end.
    """

    def __init__(self, operand_count: int, outputs: Sequence[TensorSpec]) -> None:
        self.operand_count = operand_count
        self.outputs = outputs
        #: Bytes of each output and scratch buffer.
        self.allocations = [spec.nbytes for spec in outputs]
        #: The operand whose buffer is the result, in a program with no launches.
        self.lent: int | None = None
        self._unpacked: dict[int, View] = {}
        self._to_pack: dict[int, View] = {}

    @abstractmethod
    def map_views(self, target: View, expression: Expression) -> None:
        """Evaluate an expression of views, which have the target's shape, and numbers."""

    @abstractmethod
    def pack(self, target: View, source: View) -> None:
        """Round dense float32 or bfloat16 values into a block format."""

    @abstractmethod
    def unpack(self, target: View, source: View) -> None:
        """Expand a block format into dense float32 or bfloat16 values."""

    @abstractmethod
    def constant(self, value: float, dtype: DataType) -> View:
        """Return a view of rank 0 that holds a number or a run-time scalar."""

    def scratch(self, shape: Sequence[int], dtype: DataType) -> View:
        view = View.dense(self.operand_count + len(self.allocations), dtype, shape)
        self.allocations.append(stored_bytes(view))
        return view

    def stored(self, tensor: Tensor) -> View:
        """Return an input as it is stored, packed if it is in a block format."""
        assert isinstance(tensor, Operand), "a kernel reads only the tensors in its plan"
        return View.dense(tensor.slot, tensor.dtype, tensor.shape)

    def stored_output(self, index: int = 0) -> View:
        spec = self.outputs[index]
        return View.dense(self.operand_count + index, spec.dtype, spec.shape)

    def read(self, tensor: Tensor) -> View:
        """Return an input's values. A block format comes as bfloat16, which holds it exactly."""
        view = self.stored(tensor)
        if view.dtype.is_block and view.slot not in self._unpacked:
            self._unpacked[view.slot] = self.scratch(view.shape, DataType.BFLOAT16)
            self.unpack(self._unpacked[view.slot], view)
        return self._unpacked.get(view.slot, view)

    def write(self, index: int = 0) -> View:
        """Return where an output's values go. A block format is written as float32."""
        view = self.stored_output(index)
        if view.dtype.is_block and index not in self._to_pack:
            self._to_pack[index] = self.scratch(view.shape, DataType.FLOAT32)
        return self._to_pack.get(index, view)

    def lend(self, tensor: Tensor) -> None:
        """Make an input's bytes the result. Buffers never change, so this serves as a copy."""
        self.lent = self.stored(tensor).slot

    def overwrite(self, tensor: Tensor) -> View:
        """Return the stored output, as a copy of an input for the kernel to change parts of.

        A back end may then use the input's own memory, if nothing else refers to it.
        """
        source, target = (
            View.dense(view.slot, DataType.UINT8, [tensor.spec.nbytes])
            for view in (self.stored(tensor), self.stored_output())
        )
        self.copy(target, source)
        return self.stored_output()

    def pointwise(self, target: View, expression: Expression) -> None:
        """Evaluate an expression of tensors, views and numbers, broadcast to the target."""

        def as_view(leaf: Any) -> Any:
            leaf = self.read(leaf) if isinstance(leaf, Tensor) else leaf
            return leaf.expand(target.shape) if isinstance(leaf, View) else leaf

        if target.volume:
            self.map_views(target, map_leaves(expression, as_view))

    def copy(self, target: View, source: View) -> None:
        """Copy between any strides, converting the dtype; or between dense block formats."""
        floats = (DataType.FLOAT32, DataType.BFLOAT16)
        if source.dtype.is_block and target.dtype in floats:
            self.unpack(target, source)
        elif target.dtype.is_block and source.dtype in floats:
            self.pack(target, source)
        elif source.dtype.is_block or target.dtype.is_block:
            self.copy(target, self.dense(source, DataType.FLOAT32))
        else:
            self.pointwise(target, source)

    def dense(self, view: View, dtype: DataType | None = None) -> View:
        """Return the view's values laid out densely in a dtype, copying only if they are not."""
        if view.is_dense and dtype in (None, view.dtype):
            return view
        result = self.scratch(view.shape, dtype or view.dtype)
        self.copy(result, view)
        return result

    def fill(self, target: View, value: float) -> None:
        """Set every element to a number or a run-time scalar."""
        self.copy(target, self.constant(value, target.dtype))

    def surround(self, target: View, source: View, starts: Sequence[int], value: float) -> None:
        """Copy a source to a position in a target of its rank, and set the rest to a number."""
        if source.shape != target.shape:
            border = self.constant(value, target.dtype)
            for dim, (start, size) in enumerate(zip(starts, source.shape, strict=True)):
                self.copy(target.take(dim, range(start)), border)
                self.copy(target.take(dim, range(start + size, target.shape[dim])), border)
                target = target.take(dim, range(start, start + size))
        self.copy(target, source)

    def padded(self, view: View, shape: Sequence[int], starts: Sequence[int] = ()) -> View:
        """Return a view's values among zeros in a larger shape, copying only if it is larger."""
        if view.shape == tuple(shape):
            return view
        result = self.scratch(shape, view.dtype)
        source = view.expand((1,) * (len(shape) - len(view.shape)) + view.shape)
        self.surround(result, source, starts or [0] * len(shape), 0)
        return result

    def finish(self) -> None:
        for index, values in self._to_pack.items():
            self.pack(self.stored_output(index), values)


def stored_bytes(view: View) -> int:
    width = view.shape[-1] if view.shape else 1
    return view.volume // max(1, width) * view.dtype.row_bytes(width)
