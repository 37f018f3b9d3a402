"""The statistics of group norm and batch norm, by a fold."""

from dataclasses import dataclass

from ttnn_ops.device.cpu.folds import Moments, State, fold_view
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import F64, Value
from ttnn_ops.device.shared.normalization_channels import attach_channel_norms
from ttnn_ops.device.view import View


@dataclass(frozen=True)
class _Statistics(Moments):
    """The mean, the factor that normalises, and the unbiased variance.

    Equal values are their own mean exactly, and so normalise to 0. float32 holds the factor even
    where the variance would overflow.
    """

    def finish(self, k: KernelCode, state: State) -> list[Value]:
        count, total, squares = state
        factor = 1 / k.intrinsic("sqrt", squares / count + k.scalar("epsilon", F64))
        return [total / count, factor, squares / (count - 1)]


def _statistics(
    program: CpuProgram, target: View, source: View, dims: list[int], epsilon: float
) -> None:
    fold_view(program, target, source, dims, _Statistics(), epsilon=epsilon)


attach_channel_norms(CPU, _statistics)
