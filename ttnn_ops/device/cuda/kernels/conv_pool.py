"""Convolutions, as matrix products whose left operand is gathered from the image tile by tile.

A depthwise convolution has no inner dimension to speak of, and runs along the channels.
"""

import math
from typing import Any

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.arrange import Filters
from ttnn_ops.device.cuda.kernel import KernelCode
from ttnn_ops.device.cuda.products import accumulate, choose_tiling, finish
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F32, F64, I64, Term, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import map_leaves
from ttnn_ops.registry.fusion import fusible
from ttnn_ops.registry.ops import conv_pool as ops


class _Pixels:
    """A task's result pixels, and the pixels of the image that their taps read."""

    def __init__(self, k: KernelCode, layer: ops.Convolution, image: View, height: int) -> None:
        self._k, self._layer, self._image = k, layer, image
        shape = (layer.batch, *layer.result)
        self.number, self.exists = k.split_rows(math.prod(shape), height)
        self._place = k.unravel(self.number, shape)

    def read_by(self, tap: Term) -> tuple[Term, Term]:
        """Return the offsets that a tap reads, and which of them lie in the image."""
        k, layer, (picture, *results) = self._k, self._layer, self._place
        offset, inside = picture, self.exists
        taps = k.unravel(tap, [axis.taps for axis in layer.axes])
        for axis, result, own in zip(layer.axes, results, taps, strict=True):
            own = k.size(axis.taps - 1) - own if layer.transposed and layer.flipped else own
            reach = own * k.size(axis.dilation) - k.scalar(axis.before, I64)
            stride, size = k.size(axis.stride), k.size(axis.size)
            if layer.transposed:
                pixel = (result - reach) // stride
                inside &= (pixel * stride + reach).equals(result)
            else:
                pixel = result * stride + reach
            if layer.replicates:
                pixel = k.at_most(k.at_least(pixel, 0), size - 1)
            offset, inside = offset * size + pixel, inside & (pixel >= 0) & (pixel < size)
        return offset * k.size(self._image.shape[-1]), inside


@ops.conv2d.kernel(CUDA)
@ops.conv1d.kernel(CUDA)
@ops.conv_transpose2d.kernel(CUDA)
@fusible
def convolution(plan: ops.Planned, program: CudaProgram) -> None:
    layer = plan.attributes
    (groups, inputs, outputs), size = layer.channels, tuple(axis.taps for axis in layer.axes)
    filters = Filters(layer.channels, size, layer.transposed, tuple(map(range, size)))
    image, weight = program.read(layer.image), filters.view(program, layer.weight)
    rows, taps = layer.batch * math.prod(layer.result), math.prod(size)
    target = program.write().reshape((rows, groups * outputs))

    def as_view(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor):
            return leaf
        view = program.read(leaf)
        if view.volume == (1, *view.shape)[-1]:
            return view.reshape((1, view.volume)).expand(target.shape)
        return program.dense(view.expand(plan.outputs[0].shape)).reshape(target.shape)

    epilogue = map_leaves(layer.epilogue, as_view)
    depthwise = groups > 1 and inputs == outputs == 1
    tiling = choose_tiling(rows, outputs, groups, image.dtype, weight.dtype)
    with program.kernel("convolution", *(() if depthwise else (tiling.warps, tiling.stages))) as k:
        height, width = k.streaming_tile(groups) if depthwise else (tiling.height, tiling.width)
        column, has_column = k.split_columns(groups if depthwise else outputs, width)
        group = column if depthwise else k.split(groups)
        pixels, values, weights = _Pixels(k, layer, image, height), k.array(image), k.array(weight)
        channel = column if depthwise else group * k.size(outputs) + column
        corner = k.offset([group], weight.strides[:1])

        def operands(first: Term) -> tuple[Value, Value]:
            across, down = k.columns(tiling.depth) + first, k.rows(tiling.depth) + first
            depth, (tap, own) = k.size(taps * inputs), k.unravel(across, (taps, inputs))
            offset, inside = pixels.read_by(tap)
            left = values.load_raw(offset + group * k.size(inputs) + own, inside & (across < depth))
            (line,) = k.offsets(down, weight.shape[1:4], [weight.strides[1:4]])
            at = corner + line + k.offset([column], weight.strides[4:])
            return left, weights.load_raw(at, (down < depth) & has_column)

        if depthwise:
            total = k.variable(k.full((height, width), 0, F64))
            for tap in k.loop(0, k.size(taps)):
                offset, inside = pixels.read_by(tap)
                at = corner + k.offsets(tap, size, [weight.strides[1:3]])[0]
                x = values.load(offset + channel, inside & has_column)
                total.value += x.to(F64) * weights.load(at, has_column).to(F64)
            sums = total.value.to(F32)
        else:
            sums = accumulate(k, tiling, taps * inputs, operands)

        def locate(view: View) -> Term:
            return k.offset([pixels.number, channel], view.strides)

        finish(k, sums, epilogue, target, locate, pixels.exists & has_column)
