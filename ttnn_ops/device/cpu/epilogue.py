"""What becomes of a product's float32 sums: bias, activation, any fused work, and rounding."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.pointwise import Pattern, compute
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.value import Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression, leaves_of, map_leaves
from ttnn_ops.registry.ops.matmul import PRODUCT


class Epilogue(NamedTuple):
    expression: Expression
    #: For each array of the expression: its dtype, and whether all rows are alike. The sums have
    #: no dtype.
    arrays: tuple[tuple[DataType | None, bool], ...]
    output: DataType

    def store(
        self, k: KernelCode, sums: Value, place: Value, column: Value, mask: Value | None
    ) -> None:
        """Finish a vector of sums. `place` is its offset in the target."""
        values = [
            k.array(f"term{index}", dtype).load(column if one_row else place, sums.type.lanes, mask)
            if dtype
            else sums
            for index, (dtype, one_row) in enumerate(self.arrays)
        ]
        result = compute(k, self.expression, values, self.output)
        k.array("target", self.output).store(place, result, mask)


class Ending(NamedTuple):
    """An epilogue, with the views that it reads: each is one row, or laid out like the result."""

    epilogue: Epilogue
    terms: dict[str, View]
    scalars: dict[str, Any]
    cost: int

    @staticmethod
    def of(
        program: CpuProgram, expression: Expression, shape: Sequence[int], dtype: DataType
    ) -> "Ending":
        """`shape` is the result's, with its columns last. The tensors broadcast to it."""

        def arranged(tensor: Any) -> View:
            view = program.read(tensor)
            if view.volume in (1, shape[-1]) and view.volume == (1, *view.shape)[-1]:
                return program.dense(view.reshape([view.volume]).expand(shape[-1:]))
            return program.dense(view.expand(shape).unsqueeze(0))

        tensors = [leaf for leaf in leaves_of(expression) if isinstance(leaf, Tensor | View)]
        views = {
            leaf: leaf if isinstance(leaf, View) else arranged(leaf)
            for leaf in dict.fromkeys(tensors)
        }
        pattern = Pattern.of(
            map_leaves(expression, lambda leaf: views.get(leaf, leaf)),
            lambda leaf: leaf is PRODUCT or isinstance(leaf, View),
        )
        terms = {f"term{i}": each for i, each in enumerate(pattern.arrays) if each is not PRODUCT}
        arrays = tuple(
            (None, False) if each is PRODUCT else (each.dtype, len(each.shape) == 1)
            for each in pattern.arrays
        )
        epilogue = Epilogue(pattern.expression, arrays, dtype)
        return Ending(epilogue, terms, pattern.scalars, pattern.cost)

    def arguments(self, target: View) -> dict[str, Any]:
        """Return the launch arguments for the result, or for a part of it."""
        terms = {
            name: view if len(view.shape) == 1 else replace(view, offset=target.offset)
            for name, view in self.terms.items()
        }
        return self.scalars | terms | {"target": target}
