"""Upsampling. A task is a row of the result, and a table for each axis says what it reads."""

import math
import struct

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import RAW
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.runs import copy_run
from ttnn_ops.device.cpu.value import F32, U32, Value
from ttnn_ops.registry.ops import conv_pool_sampling as ops
from ttnn_ops.registry.plan import Plan

# A bilinear entry is the offsets of two pixels, then the bits of their float32 weights.
_WORDS = 4


@kernel
def _nearest(k: KernelCode, dtype: DataType) -> None:
    image, target = k.array("image", dtype).raw, k.array("target", dtype).raw
    height, width, channels = map(k.size, ("height", "width", "channels"))
    for task in k.tasks():
        line = image + (task // height * k.size("image_size") + k.table("rows")[task % height])
        for column in k.loop(0, width):
            pixel = line + k.table("columns")[column]
            result = target + (task * width + column) * channels
            copy_run(k, result, pixel, channels)


def _neighbours(entry: Pointer) -> list[tuple[Value, Value]]:
    return [(entry[side], entry[2 + side].to(U32).bitcast(F32)) for side in (0, 1)]


@kernel
def _bilinear(k: KernelCode, dtype: DataType, output: DataType) -> None:
    height, width, channels = map(k.size, ("height", "width", "channels"))
    for task in k.tasks():
        image = k.array("image", dtype) + task // height * k.size("image_size")
        rows = _neighbours(k.table("rows") + task % height * _WORDS)
        for column in k.loop(0, width):
            (left, near), (right, far) = _neighbours(k.table("columns") + column * _WORDS)
            result = k.array("target", output) + (task * width + column) * channels
            for at, mask in k.vectors(0, channels, k.lanes):
                blends = []
                for row, weight in rows:
                    a, b = (image.load(row + side + at, k.lanes, mask) for side in (left, right))
                    blends.append(k.fma(a, near, b * far) * weight)
                result.store(at, blends[0] + blends[1], mask)


def _table(size: int, count: int, scale: float, step: int, bilinear: bool) -> list[int]:
    if not bilinear:
        return [min(int(at / scale), size - 1) * step for at in range(count)]
    words: list[int] = []
    for at in range(count):
        place = min(max((at + 0.5) / scale - 0.5, 0), size - 1)
        # A pixel that is hit exactly counts half twice: a weight of 0 would make NaN of infinity.
        share = place % 1 or 0.5
        weights = struct.unpack("2I", struct.pack("2f", 1 - share, share))
        words += [math.floor(place) * step, math.ceil(place) * step, *weights]
    return words


@ops.upsample.kernel(CPU)
def upsample(plan: Plan[ops.Upsample], program: CpuProgram) -> None:
    tensor, scales, bilinear = plan.attributes
    image, output = program.read(tensor), program.write()
    if not output.volume:
        return
    converts = not bilinear and output.dtype is not image.dtype
    target = program.scratch(output.shape, image.dtype) if converts else output
    batch, height, width, channels = output.shape
    program.launch(
        _bilinear(image.dtype, target.dtype) if bilinear else _nearest(RAW[image.dtype.bits]),
        tasks=batch * height,
        work=output.volume * (4 if bilinear else 1),
        image=image,
        target=target,
        rows=_table(image.shape[1], height, scales[0], image.strides[1], bilinear),
        columns=_table(image.shape[2], width, scales[1], image.strides[2], bilinear),
        image_size=image.strides[0],
        height=height,
        width=width,
        channels=channels,
    )
    if converts:
        program.copy(output, target)
