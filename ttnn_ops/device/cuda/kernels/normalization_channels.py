"""The statistics of group norm and batch norm."""

from ttnn_ops.device.arrange import lines_of
from ttnn_ops.device.cuda.lines import Lines
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F64
from ttnn_ops.device.shared.normalization_channels import attach_channel_norms
from ttnn_ops.device.view import View


def _statistics(
    program: CudaProgram, target: View, source: View, dims: list[int], epsilon: float
) -> None:
    source = lines_of(program, source, dims)
    with program.kernel("channel_statistics") as k:
        lines, values, result = Lines(k, source.shape), k.array(source), k.array(target)
        mean, variance = lines.moments(lambda at: values.load(at.offset, at.mask))
        count, pitch = k.index(lines.length).to(F64), k.size(target.strides[0])
        factor = 1 / k.sqrt(variance + k.scalar(epsilon, F64))
        for index, each in enumerate((mean, factor, variance * count / (count - 1))):
            result.store(lines.number + pitch * index, each, lines.exists)


attach_channel_norms(CUDA, _statistics)
