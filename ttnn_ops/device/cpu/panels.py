"""The right operand of a matrix product, cut into panels of a few vectors' width.

A panel holds its steps one after another. A step is one row or, for the bfloat16 dot product, two
rows interleaved. Columns past the edge are zero.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import STORAGE, Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.value import U32, Value
from ttnn_ops.device.view import View

_STEPS_PER_TASK = 16


class Panels(NamedTuple):
    dtype: DataType
    paired: bool
    #: Columns in a panel.
    width: int

    @property
    def stored(self) -> DataType:
        return DataType.UINT32 if self.paired else self.dtype

    def local(self, k: KernelCode, steps: int) -> Array:
        return Array(k.local(STORAGE[self.stored], steps * self.width), self.stored, k.target)

    def fill(
        self, k: KernelCode, target: Pointer, matrix: Pointer, left: Value, first: Value, end: Value
    ) -> None:
        """Copy some steps of the panel that starts at column `left`."""
        columns = k.size("columns")
        for whole in k.either(left + self.width <= columns):
            mask = None if whole else k.first_lanes(columns - left, self.width)
            for step in k.loop(first, end):
                row = matrix + (step * (1 + self.paired) * columns + left)
                line = row.load(0, self.width, mask)
                if self.paired:
                    line = line.to(U32) | (row.load(columns, self.width, mask).to(U32) << 16)
                target.store((step - first) * self.width, line)


@kernel
def _pack(k: KernelCode, panels: Panels) -> None:
    matrices, target = k.array("matrices", panels.dtype).raw, k.array("target", panels.stored).raw
    steps, blocks = k.size("steps"), k.size("blocks")
    for task in k.tasks():
        first, end = k.block(task % blocks, _STEPS_PER_TASK, steps)
        matrix = matrices + task // blocks * k.size("matrix_size")
        part = target + (task // blocks * k.size("packed_size") + first * panels.width)
        for left in k.loop(0, k.size("columns"), panels.width):
            panels.fill(k, part + left * steps, matrix, left, first, end)


def as_matrices(program: CpuProgram, tensor: Tensor, transposed: bool) -> View:
    """Return the right operand as dense ``[..., K, N]`` matrices."""
    view = program.read(tensor)
    if len(view.shape) == 1:
        return view.reshape((*view.shape, 1))
    return program.dense(view.transposed() if transposed else view)


def packed(
    program: CpuProgram,
    tensor: Tensor,
    key: Hashable,
    panels: Panels,
    sizes: tuple[int, int, int],
    arrange: Callable[[CpuProgram, Tensor], View],
) -> View:
    """Return all panels of a weight. They are packed at its first product, and kept.

    `arrange` gives the weight as dense matrices, in a way that `key` identifies. `sizes` counts
    those matrices, and the steps and columns of each.
    """
    count, steps, columns = sizes
    spec = TensorSpec((count, blocks_of(columns, panels.width), steps, panels.width), panels.stored)

    def fill(inner: CpuProgram, source: Tensor) -> None:
        matrices, blocks = arrange(inner, source), blocks_of(steps, _STEPS_PER_TASK)
        inner.launch(
            _pack(panels),
            tasks=count * blocks,
            work=matrices.volume,
            matrices=matrices,
            target=inner.write(),
            steps=steps,
            blocks=blocks,
            columns=columns,
            matrix_size=matrices.volume // count,
            packed_size=spec.volume // count,
        )

    return program.derive(tensor, (panels, key), spec, fill)


def packed_weight(
    program: CpuProgram, tensor: Tensor, transposed: bool, panels: Panels, steps: int, columns: int
) -> View:
    """Return all panels of one matrix."""
    arrange = partial(as_matrices, transposed=transposed)
    return packed(program, tensor, transposed, panels, (1, steps, columns), arrange)
