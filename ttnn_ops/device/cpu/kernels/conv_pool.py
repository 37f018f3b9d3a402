"""Convolutions, as matrix products whose left operand is never built.

The image is padded once. A row of the left operand is then a few runs of that image, at the same
offsets from every result pixel's corner, which is how the product kernel takes its rows. A
transposed convolution is one such product for each phase of its stride, over the taps that reach
that phase. A depthwise convolution has no inner dimension to speak of, and runs along the channels.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.arrange import Filters
from ttnn_ops.device.cpu.epilogue import Ending, Epilogue
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.panels import packed
from ttnn_ops.device.cpu.product import Product, Walk, choose_panels
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import RUN
from ttnn_ops.device.cpu.value import F32, I64
from ttnn_ops.device.view import View
from ttnn_ops.registry.fusion import fusible
from ttnn_ops.registry.ops import conv_pool as ops
from ttnn_ops.registry.ops.conv_pool_windows import Axis

#: The results of a depthwise convolution that share each load of the weight.
_PIXELS = 4


class Slide(NamedTuple):
    """Along one axis: some of the result's pixels, and what they read."""

    results: range
    #: The step in the image from one result to the next.
    stride: int
    taps: range
    #: For each tap, the pixel that the first result reads. It may lie outside the image.
    pixels: tuple[int, ...]


def _slides(layer: ops.Convolution, axis: Axis, count: int) -> list[Slide]:
    reaches = [tap * axis.dilation - axis.before for tap in range(axis.taps)]
    if not layer.transposed:
        return [Slide(range(count), axis.stride, range(axis.taps), tuple(reaches))]
    reaches = reaches[::-1] if layer.flipped else reaches
    period, slides = axis.stride // math.gcd(axis.stride, axis.dilation), []
    for phase in range(min(axis.stride, count)):
        hits = (tap for tap, reach in enumerate(reaches) if (phase - reach) % axis.stride == 0)
        taps = range(next(hits, axis.taps), axis.taps, period)
        pixels = tuple((phase - reaches[tap]) // axis.stride for tap in taps)
        slides.append(Slide(range(phase, count, axis.stride), 1, taps, pixels))
    return slides


def _span(slides: Sequence[Slide]) -> range:
    """Return the pixels that an axis's slides read, from pixel 0 at the latest."""
    firsts = [pixel for slide in slides for pixel in slide.pixels]
    lasts = [at + (len(each.results) - 1) * each.stride for each in slides for at in each.pixels]
    return range(min([0, *firsts]), max([0, *lasts]) + 1)


@kernel
def _pad(k: KernelCode, dtype: DataType, replicates: bool) -> None:
    image, target = k.array("image", dtype).raw, k.array("target", dtype).raw
    height, width, channels = map(k.size, ("height", "width", "channels"))
    rows, columns, blocks = map(k.size, ("rows", "columns", "blocks"))
    for task in k.tasks():
        line = task // blocks
        y = line % rows + k.size("top")
        row = k.at_most(k.at_least(y, 0), height - 1)
        start = (line // rows * height + row) * width
        for place in k.loop(*k.block(task % blocks, k.size("block"), columns)):
            x = place + k.size("left")
            column = k.at_most(k.at_least(x, 0), width - 1)
            inside = row.equals(y) & column.equals(x)
            pixel = image + (start + column) * k.size("pitch")
            for at, mask in k.vectors(0, channels, k.lanes):
                values = pixel.load(at, k.lanes, mask)
                values = values if replicates else k.where(inside, values, 0)
                target.store((line * columns + place) * channels + at, values, mask)


def _padded(program: CpuProgram, layer: ops.Convolution, spans: Sequence[range]) -> View:
    """Return ``[N, H, W, C]`` images, whose first pixel is where the spans start."""
    image, channels = program.read(layer.image), layer.channels.groups * layer.channels.inputs
    (height, width), (rows, columns) = (axis.size for axis in layer.axes), spans
    image = image.reshape((layer.batch, height, width, image.shape[-1]))
    if rows.start == columns.start == 0 and rows.stop <= height and columns.stop <= width:
        return image.take(3, range(channels))
    target = program.scratch((layer.batch, len(rows), len(columns), channels), image.dtype)
    block = blocks_of(TASK_ELEMENTS, channels)
    blocks = blocks_of(len(columns), block)
    program.launch(
        _pad(image.dtype, layer.replicates),
        tasks=layer.batch * len(rows) * blocks,
        work=target.volume,
        image=image,
        target=target,
        height=height,
        width=width,
        pitch=image.shape[-1],
        channels=channels,
        top=rows.start,
        left=columns.start,
        rows=len(rows),
        columns=len(columns),
        block=block,
        blocks=blocks,
    )
    return target


class Phase(NamedTuple):
    """One product: a slide down by a slide across."""

    filters: Filters
    image: View
    target: View
    #: The result's batch size, height and width, and the steps in the image along each.
    sizes: tuple[int, ...]
    steps: tuple[int, ...]
    #: Where each tap is in the image, from a result's corner.
    offsets: list[int]

    @property
    def corners(self) -> Walk:
        """Each result's offsets: in the image, and out."""
        return Walk(self.sizes, [self.steps, self.target.strides[:3]])


def _product(program: CpuProgram, layer: ops.Convolution, phase: Phase, ending: Ending) -> None:
    (groups, inputs, outputs), runs = layer.channels, phase.offsets
    panels, depth = choose_panels(program.target, layer.weight.dtype, outputs), len(runs) * inputs
    sizes = (groups, depth, outputs)
    weight = packed(program, layer.weight, phase.filters, panels, sizes, phase.filters.view)
    across = len(phase.filters.taps[1])
    # The taps of one line are a single run if they follow one another in the image.
    joined = (
        across if runs and runs[:across] == [runs[0] + i * inputs for i in range(across)] else 1
    )
    batches = Walk([groups], [[inputs], [weight.volume // groups], [outputs], [outputs]])
    Product(
        phase.image,
        weight,
        panels,
        outputs,
        phase.corners,
        batches,
        runs[::joined],
        joined * inputs,
    ).launch(program, ending, phase.target)


@kernel
def _convolve_channels(k: KernelCode, dtype: DataType, epilogue: Epilogue) -> None:
    image, weight = k.array("image", dtype), k.buffer("weight", F32)
    offsets, taps, channels = k.table("offsets"), k.size("taps"), k.size("channels")
    zero = k.constant(0, F32.times(k.lanes))
    sums, places = k.local(F32, _PIXELS * k.lanes), k.local(I64, _PIXELS)
    for task in k.tasks():
        top, bottom = k.block(task, k.size("block_rows"), k.size("rows"))
        for row in k.loop(top, bottom, _PIXELS):
            corners = []
            for line in range(_PIXELS):
                corner, places[line] = k.offsets("corners", k.at_most(row + line, bottom - 1), 2)
                corners.append(image + corner)
            for at, mask in k.vectors(0, channels, k.lanes):
                for line in range(_PIXELS):
                    sums.store(line * k.lanes, zero)
                for first in k.loop(0, taps, RUN):
                    parts = [k.variable(zero) for _ in corners]
                    for tap in k.loop(first, k.at_most(first + RUN, taps)):
                        factor = weight.load(tap * channels + at, k.lanes, mask)
                        for pixel, part in zip(corners, parts, strict=True):
                            values = pixel.load(offsets[tap] + at, k.lanes, mask)
                            part.value = k.fma(values, factor, part.value)
                    for line, part in enumerate(parts):
                        sums.store(line * k.lanes, sums.load(line * k.lanes, k.lanes) + part.value)
                for index in k.loop(0, k.at_most(bottom - row, _PIXELS)):
                    total = sums.load(index * k.lanes, k.lanes)
                    epilogue.store(k, total, places[index] + at, at, mask)


def _depthwise(program: CpuProgram, layer: ops.Convolution, phase: Phase, ending: Ending) -> None:
    channels, taps, rows = layer.channels.groups, len(phase.offsets), math.prod(phase.sizes)

    def fill(inner: CpuProgram, source: Tensor) -> None:
        inner.copy(inner.write(), phase.filters.view(inner, source).permute((1, 2, 3, 4, 0)))

    spec = TensorSpec((*map(len, phase.filters.taps), 1, 1, channels), DataType.FLOAT32)
    block_rows = _PIXELS * blocks_of(TASK_ELEMENTS, _PIXELS * channels)
    program.launch(
        _convolve_channels(phase.image.dtype, ending.epilogue),
        tasks=blocks_of(rows, block_rows),
        work=rows * channels * (taps + ending.cost),
        image=phase.image,
        weight=program.derive(layer.weight, phase.filters, spec, fill),
        corners=phase.corners.table,
        offsets=phase.offsets,
        taps=taps,
        channels=channels,
        rows=rows,
        block_rows=block_rows,
        **ending.arguments(phase.target),
    )


@ops.conv2d.kernel(CPU)
@ops.conv1d.kernel(CPU)
@ops.conv_transpose2d.kernel(CPU)
@fusible
def convolution(plan: ops.Planned, program: CpuProgram) -> None:
    layer = plan.attributes
    groups, inputs, outputs = layer.channels
    slides = [_slides(layer, *pair) for pair in zip(layer.axes, layer.result, strict=True)]
    rows, columns = spans = [_span(each) for each in slides]
    image = _padded(program, layer, spans)
    ending = Ending.of(program, layer.epilogue, program.write().shape, program.write().dtype)
    target = program.write().reshape((layer.batch, *layer.result, groups * outputs))
    size, (per_image, per_row, per_pixel, _) = tuple(a.taps for a in layer.axes), image.strides
    for down, across in itertools.product(*slides):
        part = target.take(1, down.results).take(2, across.results)
        phase = Phase(
            Filters(layer.channels, size, layer.transposed, (down.taps, across.taps)),
            image,
            part,
            part.shape[:3],
            (per_image, down.stride * per_row, across.stride * per_pixel),
            [
                (y - rows.start) * per_row + (x - columns.start) * per_pixel
                for y, x in itertools.product(down.pixels, across.pixels)
            ],
        )
        multiply = _product if groups == 1 or inputs * outputs > 1 else _depthwise
        multiply(program, layer, phase, ending)
