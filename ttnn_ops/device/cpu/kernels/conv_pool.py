"""Convolutions, as matrix products whose left operand is never built.

The image is padded once. A row of the left operand is then a few runs of that image, at the same
offsets from every result pixel's corner, so the register tile reads them where they lie. A
transposed convolution is one such product for each phase of its stride, over the taps that reach
that phase. A depthwise convolution has no inner dimension to speak of, and runs along the channels.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.arrange import Filters
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.panels import Panels, packed
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.tiles import (
    BLOCK_ROWS,
    STRETCH,
    TILE_ROWS,
    Epilogue,
    choose_panels,
    cut_rows,
    finish_row,
    plan_epilogue,
    tiles_of,
)
from ttnn_ops.device.cpu.value import F32, I64, U32
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.ops import conv_pool as ops
from ttnn_ops.registry.ops.conv_pool_windows import Axis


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
def _pad(k: KernelCode, source: DataType, stored: DataType, replicates: bool) -> None:
    image, target = k.array("image", source), k.array("target", stored)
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


def _padded(
    program: CpuProgram, layer: ops.Convolution, spans: Sequence[range], dtype: DataType
) -> View:
    """Return ``[N, H, W, C]`` images in a dtype, whose first pixel is where the spans start."""
    image, channels = program.read(layer.image), layer.channels.groups * layer.channels.inputs
    (height, width), (rows, columns) = (axis.size for axis in layer.axes), spans
    image = image.reshape((layer.batch, height, width, image.shape[-1]))
    if rows.start == columns.start == 0 and rows.stop <= height and columns.stop <= width:
        return program.dense(image.take(3, range(channels)), dtype)
    target = program.scratch((layer.batch, len(rows), len(columns), channels), dtype)
    block = blocks_of(TASK_ELEMENTS, channels)
    blocks = blocks_of(len(columns), block)
    program.launch(
        _pad(image.dtype, dtype, layer.replicates),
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

    def corners(self, unit: int = 1) -> list[int]:
        """Return the table of each result's offsets: in the image, in `unit` elements, and out."""
        steps = [step // unit for step in self.steps]
        return offset_table(*coalesce(self.sizes, [steps, self.target.strides[:3]]))


@kernel
def _convolve(k: KernelCode, panels: Panels, epilogue: Epilogue) -> None:
    image, weight = k.buffer("image", U32 if panels.paired else F32), k.array("b", panels.stored)
    count, per_group, outputs = map(k.size, ("panels", "group_panels", "outputs"))
    runs, stretches = k.table("runs"), k.table("stretches")
    block = k.local(F32, BLOCK_ROWS * panels.width)
    corners, targets = k.local(I64, BLOCK_ROWS), k.local(I64, BLOCK_ROWS)
    for task in k.tasks():
        panel, group = task % count, task % count // per_group
        top, bottom = k.block(task // count, k.size("block_rows"), k.size("rows"))
        for row in k.loop(0, bottom - top):
            corners[row], targets[row] = k.offsets("corners", top + row, 2)
        pixels = image + group * k.size("inputs")
        b = weight + panel * k.size("steps") * panels.width
        for stretch in k.loop(0, k.size("stretch_count")):
            for row, tile in tiles_of(k, panels, block, bottom - top, stretch.equals(0)):
                starts = [pixels + corners[row + line] for line in range(tile.height)]
                for run in k.loop(stretches[stretch], stretches[stretch + 1], 3):
                    lines = [start + runs[run] for start in starts]
                    part = b + runs[run + 1] * panels.width
                    for step in k.loop(0, runs[run + 2]):
                        tile.add(lines, part, step)
        first = group * outputs
        left = first + panel % per_group * panels.width
        for row in k.loop(0, bottom - top):
            sums = block + row * panels.width
            finish_row(k, epilogue, panels, sums, targets[row], left, first + outputs)


def _runs(offsets: Sequence[int], length: int) -> dict[str, Any]:
    """Join the taps that follow one another in the image, and cut them where stretches end.

    A run is three words: its offset, its first step and its length. A stretch is its first word.
    """
    runs: list[int] = []
    stretches, step = [0], 0
    for first in offsets:
        offset, end = first, first + length
        while offset < end:
            taken = min(end - offset, STRETCH - step % STRETCH)
            if step and step % STRETCH == 0:
                stretches.append(len(runs))
            if step % STRETCH and runs[-3] + runs[-1] == offset:
                runs[-1] += taken
            else:
                runs += [offset, step, taken]
            offset, step = offset + taken, step + taken
    return {"runs": runs, "stretches": [*stretches, len(runs)], "stretch_count": len(stretches)}


def _product(program: CpuProgram, layer: ops.Convolution, phase: Phase, panels: Panels) -> None:
    (groups, inputs, outputs), unit = layer.channels, 1 + panels.paired
    rows, steps = math.prod(phase.sizes), len(phase.offsets) * inputs // unit

    def arrange(inner: CpuProgram, source: Tensor) -> View:
        return inner.dense(phase.filters.view(inner, source))

    weight = packed(program, layer.weight, phase.filters, panels, (groups, steps, outputs), arrange)
    epilogue, arguments, cost = plan_epilogue(program, layer.epilogue, phase.target)
    per_group = blocks_of(outputs, panels.width)
    count = groups * per_group
    blocks, tiles = cut_rows(rows, count)
    program.launch(
        _convolve(panels, epilogue),
        tasks=blocks * count,
        work=(rows + 8) * count * panels.width * (steps // 4 + cost),
        image=phase.image,
        b=weight,
        corners=phase.corners(unit),
        rows=rows,
        block_rows=tiles * TILE_ROWS,
        steps=steps,
        inputs=inputs // unit,
        outputs=outputs,
        panels=count,
        group_panels=per_group,
        **_runs([offset // unit for offset in phase.offsets], inputs // unit),
        **arguments,
    )


@kernel
def _convolve_channels(k: KernelCode, dtype: DataType, epilogue: Epilogue) -> None:
    image, weight = k.array("image", dtype), k.buffer("weight", F32)
    offsets, taps, channels = k.table("offsets"), k.size("taps"), k.size("channels")
    zero = k.constant(0, F32.times(k.lanes))
    for task in k.tasks():
        for row in k.loop(*k.block(task, k.size("block_rows"), k.size("rows"))):
            corner, target = k.offsets("corners", row, 2)
            for at, mask in k.vectors(0, channels, k.lanes):
                total = k.variable(zero)
                for first in k.loop(0, taps, STRETCH):
                    part = k.variable(zero)
                    for tap in k.loop(first, k.at_most(first + STRETCH, taps)):
                        pixel = image.load(corner + offsets[tap] + at, k.lanes, mask)
                        factor = weight.load(tap * channels + at, k.lanes, mask)
                        part.value = k.fma(pixel, factor, part.value)
                    total.value += part.value
                epilogue.store(k, total.value, target, at, mask)


def _depthwise(program: CpuProgram, layer: ops.Convolution, phase: Phase) -> None:
    channels, taps, rows = layer.channels.groups, len(phase.offsets), math.prod(phase.sizes)

    def fill(inner: CpuProgram, source: Tensor) -> None:
        inner.copy(inner.write(), phase.filters.view(inner, source).permute((1, 2, 3, 4, 0)))

    spec = TensorSpec((*map(len, phase.filters.taps), 1, 1, channels), DataType.FLOAT32)
    epilogue, arguments, cost = plan_epilogue(program, layer.epilogue, phase.target)
    block_rows = blocks_of(TASK_ELEMENTS, channels)
    program.launch(
        _convolve_channels(phase.image.dtype, epilogue),
        tasks=blocks_of(rows, block_rows),
        work=rows * channels * (taps + cost),
        image=phase.image,
        weight=program.derive(layer.weight, phase.filters, spec, fill),
        corners=phase.corners(),
        offsets=phase.offsets,
        taps=taps,
        channels=channels,
        rows=rows,
        block_rows=block_rows,
        **arguments,
    )


@ops.conv2d.kernel(CPU)
@ops.conv1d.kernel(CPU)
@ops.conv_transpose2d.kernel(CPU)
def convolution(plan: ops.Planned, program: CpuProgram) -> None:
    layer = plan.attributes
    (groups, inputs, outputs), dtype = layer.channels, program.read(layer.image).dtype
    panels = None
    if groups == 1 or inputs * outputs > 1:
        panels = choose_panels(program.target, dtype, layer.weight.dtype, inputs, outputs)
        dtype = DataType.BFLOAT16 if panels.paired else DataType.FLOAT32
    slides = [_slides(layer, *pair) for pair in zip(layer.axes, layer.result, strict=True)]
    rows, columns = spans = [_span(each) for each in slides]
    image = _padded(program, layer, spans, dtype)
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
        if panels is None:
            _depthwise(program, layer, phase)
        else:
            _product(program, layer, phase, panels)
