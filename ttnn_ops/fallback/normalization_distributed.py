"""References for the two halves of a norm across devices."""

from typing import Any

import torch

from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.fallback.floors import EPSILON, accumulation, magnitude
from ttnn_ops.fallback.normalization import affine, affine_error, flat
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import normalization_distributed as ops


def _in_tiles(sums: list[torch.Tensor]) -> torch.Tensor:
    return torch.nn.functional.pad(torch.stack(sums, -1)[..., None], (0, TILE_SIZE - 1)).flatten(-2)


def _attach_sums(operation: Op[..., Any], powers: tuple[int, ...]) -> None:
    def terms(rows: torch.Tensor, residual: torch.Tensor | None) -> list[torch.Tensor]:
        return [(rows if residual is None else rows + residual) ** power for power in powers]

    def floor(
        input_tensor: torch.Tensor, *, residual_input_tensor: torch.Tensor | None = None
    ) -> torch.Tensor:
        return _in_tiles(
            [
                accumulation(each.sum(-1), magnitude(each).sum(-1), each.shape[-1])
                for each in terms(input_tensor, residual_input_tensor)
            ]
        )

    @operation.fallback(floor=floor)
    def fallback(
        input_tensor: torch.Tensor, *, residual_input_tensor: torch.Tensor | None = None
    ) -> torch.Tensor:
        return _in_tiles([each.sum(-1) for each in terms(input_tensor, residual_input_tensor)])


_attach_sums(ops.rms_norm_pre_all_gather, (2,))
_attach_sums(ops.layer_norm_pre_all_gather, (2, 1))


def _attach_norm(operation: Op[..., Any], centred: bool) -> None:
    def moments(
        rows: torch.Tensor, stats: torch.Tensor, epsilon: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each whole row's mean, and the factor that normalises it."""
        sums = stats[..., ::TILE_SIZE].unflatten(-1, (-1, 1 + centred))
        means = sums.mean(-2) / rows.shape[-1]
        mean = means[..., 1:] if centred else torch.zeros_like(means)
        return mean, ((means[..., :1] - mean**2).clamp(min=0) + epsilon).rsqrt()

    def floor(
        input_tensor: torch.Tensor,
        stats: torch.Tensor,
        *,
        epsilon: float = 1e-12,
        weight: torch.Tensor | None = None,
        bias: torch.Tensor | None = None,
    ) -> torch.Tensor:
        # The mean is rounded to float32 before it is subtracted.
        mean, scale = moments(input_tensor, stats, epsilon)
        error = EPSILON * (magnitude(mean) + magnitude(input_tensor)) * scale
        return affine_error(error, flat(weight), flat(bias))

    @operation.fallback(floor=floor)
    def fallback(
        input_tensor: torch.Tensor,
        stats: torch.Tensor,
        *,
        epsilon: float = 1e-12,
        weight: torch.Tensor | None = None,
        bias: torch.Tensor | None = None,
    ) -> torch.Tensor:
        mean, scale = moments(input_tensor, stats, epsilon)
        return affine((input_tensor - mean) * scale, flat(weight), flat(bias))


_attach_norm(ops.rms_norm_post_all_gather, centred=False)
_attach_norm(ops.layer_norm_post_all_gather, centred=True)
