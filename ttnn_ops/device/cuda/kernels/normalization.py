"""Softmax, layer norm and RMS norm."""

import math
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import lines_of, softmax_views
from ttnn_ops.device.cuda.arithmetic import CudaMath
from ttnn_ops.device.cuda.lines import Chunk, Lines
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F32, F64, Term
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import normalization as ops
from ttnn_ops.registry.ops import transformer
from ttnn_ops.registry.plan import Plan


def _softmax(
    program: CudaProgram, scores: View, dim: int, mask: View | None, scale: float | None
) -> None:
    """Write ``softmax(scores * scale + mask)``. A mask broadcasts, and needs the last `dim`."""
    source, target = lines_of(program, scores, [dim] if scores.shape else []), program.write()
    with program.kernel("softmax") as k:
        lines, values = Lines(k, source.shape), k.array(source)
        m = CudaMath(k, precise=target.dtype is not DataType.BFLOAT16)
        factor = None if scale is None else k.scalar(scale, F32)
        if mask is not None:
            added, strides = k.array(mask), mask.expand(scores.shape).strides
            (start,) = k.offsets(lines.number, scores.shape[:-1], [strides[:-1]])
            step = k.size(strides[-1]) if strides else 0

        def score(at: Chunk) -> Term:
            x = values.load(at.offset, at.mask)
            x = x if factor is None else x * factor
            return x if mask is None else x + added.load(start + at.position * step, at.mask)

        peak = lines.fold("max", F32, score)

        def weight(at: Chunk) -> Term:
            return m.exp_of_negative(score(at) - peak)

        share = 1 / lines.fold("sum", F64, weight).to(F32)
        for at in lines.chunks():
            k.array(target).store(at.offset, weight(at) * share, at.mask)


@ops.softmax.kernel(CUDA)
@ops.softmax_in_place.kernel(CUDA)
@ops.scale_mask_softmax.kernel(CUDA)
@ops.scale_mask_softmax_in_place.kernel(CUDA)
@ops.scale_causal_mask_hw_dims_softmax_in_place.kernel(CUDA)
def softmax(plan: Plan[ops.Softmax], program: CudaProgram) -> None:
    _softmax(program, *softmax_views(plan.attributes, program), plan.attributes.scale)


@transformer.attention_softmax.kernel(CUDA)
@transformer.attention_softmax_.kernel(CUDA)
def attention_softmax(plan: Plan[transformer.Scores], program: CudaProgram) -> None:
    tensor, scale, mask = plan.attributes
    _softmax(program, program.read(tensor), -1, None if mask is None else program.read(mask), scale)


def _norm(plan: Plan[ops.LayerNorm], program: CudaProgram, centred: bool) -> None:
    tensor, epsilon, weight, bias, residual = plan.attributes
    given = {"source": tensor, "weight": weight, "bias": bias, "residual": residual}
    views = {name: program.read(each) for name, each in given.items() if each is not None}
    target = program.write()
    with program.kernel("norm") as k:
        lines = Lines(k, (math.prod(tensor.shape[:-1]), tensor.shape[-1], 1))
        arrays = {name: k.array(view) for name, view in views.items()}

        def value(at: Chunk) -> Term:
            x = arrays["source"].load(at.offset, at.mask).to(F64)
            return (
                x if residual is None else x + arrays["residual"].load(at.offset, at.mask).to(F64)
            )

        mean, spread = lines.moments(value, centred)
        scale = 1 / k.sqrt(spread + k.scalar(epsilon, F64))
        for at in lines.chunks():
            factor, shift = (
                arrays[name].load(at.position, at.mask) if name in arrays else absent
                for name, absent in (("weight", 1), ("bias", -0.0))
            )
            result = k.fma(((value(at) - mean) * scale).to(F32), factor, shift)
            k.array(target).store(at.offset, result, at.mask)


ops.layer_norm.kernel(CUDA)(partial(_norm, centred=True))
ops.rms_norm.kernel(CUDA)(partial(_norm, centred=False))
