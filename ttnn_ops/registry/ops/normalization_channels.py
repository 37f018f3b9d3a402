"""Norms whose weight and bias belong to the channels of an image."""

from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, Unpack

from ttnn_ops.core.cores import CoreGrid
from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.group_norm import chunks_of_channels, padded_size
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import Op, op
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.write_back import write_back

P = ParamSpec("P")


class Grouping(Typed, total=False):
    output_layout: Layout | None
    input_mask: object
    negative_mask: object
    reciprocals: object
    num_out_blocks: object
    use_welford: object


class Batching(Compute, total=False):
    output: Tensor | None


class Padded(NamedTuple):
    """One value per channel, in equal chunks that may each end in padding."""

    tensor: Tensor
    chunks: int


class GroupNorm(NamedTuple):
    tensor: Tensor
    groups: int
    epsilon: float
    weight: Padded | None
    bias: Padded | None


class BatchNorm(NamedTuple):
    tensor: Tensor
    running_mean: Tensor | None
    running_var: Tensor | None
    training: bool
    epsilon: float
    momentum: float
    weight: Tensor | None
    bias: Tensor | None


def _check_image(tensor: Tensor, name: str, epsilon: float) -> None:
    check_dtype(tensor, FLOAT_DTYPES)
    if len(tensor.shape) < 2:
        raise ArgumentError(f"{tensor} has rank {len(tensor.shape)}; expected a batch of channels")
    if not epsilon >= 0:
        raise ArgumentError(f"{name} is {epsilon}; expected 0 or more")


@op(accuracy=Accuracy.ACCUMULATED, family="normalization")
def group_norm(
    input_tensor: Tensor,
    *,
    num_groups: int,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    core_grid: CoreGrid | None = None,
    inplace: bool | None = True,
    **placement: Unpack[Grouping],
) -> Plan[GroupNorm]:
    r"""Give each group of an image's channels mean 0 and variance 1, then a weight and a bias.

    .. math:: \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} \, w + b

    Args:
        input_tensor: Images with their channels last, usually ``[N, 1, H * W, C]``.
        num_groups: How many equal runs of channels there are.
        epsilon: Added to the biased variance.
        weight: One factor per channel, plain or from ``create_group_norm_weight_bias_rm``.
        bias: One term per channel, in the same forms.
        core_grid: The grid that a padded weight was made for, where its size could fit several.
        inplace: Whether the result replaces a sharded ``ROW_MAJOR`` input. As in TTNN, no other
            input is ever replaced.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 3.0, 50.0, 10.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.group_norm(x, num_groups=2))
        tensor([[-1.,  1.,  1., -1.]])
    """
    _check_image(input_tensor, "epsilon", epsilon)
    spec, channels = input_tensor.spec, input_tensor.shape[-1]
    if num_groups < 1 or channels % num_groups:
        raise ArgumentError(f"num_groups is {num_groups}; expected a divisor of {channels}")

    def padded(tensor: Tensor | None) -> Padded | None:
        if tensor is None:
            return None
        check_dtype(tensor, FLOAT_DTYPES)
        size, shard = tensor.logical_volume(), spec.memory_config.shard_spec
        chunks = chunks_of_channels(str(tensor), size, channels, core_grid)
        across = max(1, channels // shard.shape[1]) if shard else chunks
        if size != channels and across != chunks and padded_size(channels, across) == size:
            raise ArgumentError(
                f"{tensor} could be padded for {chunks} cores, or for the {across} that share "
                f"the channels of {input_tensor}; give the {channels} values without padding"
            )
        return Padded(tensor, chunks)

    replaces = (
        inplace
        and spec.memory_config.is_sharded()
        and spec.layout is Layout.ROW_MAJOR
        and placement.get("output_layout") in (None, spec.layout)
        and placement.get("dtype") in (None, spec.dtype)
        and placement.get("output_tensor") is None
    )
    attributes = GroupNorm(input_tensor, num_groups, epsilon, padded(weight), padded(bias))
    return Plan(spec, attributes, into=input_tensor if replaces else None)


class _KeepingStatistics(Op[P, Tensor]):
    """An op whose later results, while it trains, replace the running statistics."""

    def __init__(self, rule: Callable[P, Plan[Any] | MultiPlan[Any]]) -> None:
        spellings = {"input": "input_tensor", "output": "output_tensor"}
        super().__init__(rule, Accuracy.ACCUMULATED, family="normalization", spellings=spellings)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Tensor:
        given: dict[str, Any] = kwargs
        if not given.get("training"):
            return super().__call__(*args, **kwargs)
        output = "output" if "output" in given else "output_tensor"
        target = given.pop(output, None)
        results: Any = super().__call__(*args, **kwargs)
        result, *updates = results if isinstance(results, list) else [results]
        names = [name for name in ("running_mean", "running_var") if given.get(name) is not None]
        pairs = {name: (given[name], update) for name, update in zip(names, updates, strict=False)}
        write_back(self.name, pairs if target is None else {output: (target, result), **pairs})
        normalised: Tensor = result if target is None else target
        return normalised


@_KeepingStatistics
def batch_norm(
    input_tensor: Tensor,
    *,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    training: bool = False,
    eps: float = 1e-05,
    momentum: float = 0.1,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    **placement: Unpack[Batching],
) -> Plan[BatchNorm] | MultiPlan[BatchNorm]:
    r"""Normalise each channel over a batch of images, then apply a weight and a bias.

    .. math:: \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} \, w + b

    Args:
        input_tensor: Images with their channels second, usually ``[N, C, H, W]``.
        running_mean: One mean per channel, with shape ``[1, C, 1, 1]`` or ``[C]``.
        running_var: One variance per channel.
        training: Whether to use the batch's own mean and biased variance. The running statistics
            are then optional, and are updated in place; as in torch, by the unbiased variance.
        eps: Added to the variance.
        momentum: The batch's share in the updated statistics.
        weight: One factor per channel.
        bias: One term per channel.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0], [3.0]]), device=device)
        >>> mean = ttnn_ops.from_torch(torch.zeros(1), device=device)
        >>> y = ttnn_ops.batch_norm(x, running_mean=mean, training=True, eps=0, momentum=0.25)
        >>> ttnn_ops.to_torch(y).tolist(), ttnn_ops.to_torch(mean).tolist()
        ([[-1.0], [1.0]], [0.5])
    """
    _check_image(input_tensor, "eps", eps)
    channels = input_tensor.shape[1]
    for tensor in (running_mean, running_var, weight, bias):
        if tensor is not None:
            check_dtype(tensor, FLOAT_DTYPES)
            if tensor.logical_volume() != channels or channels not in (1, *tensor.shape):
                found = tuple(tensor.shape)
                raise ArgumentError(f"{tensor} has shape {found}; expected (1, {channels}, 1, 1)")
    statistics = [each.spec for each in (running_mean, running_var) if each is not None]
    if not training and len(statistics) < 2:
        raise ArgumentError("running_mean and running_var are both needed unless training")
    attributes = BatchNorm(
        input_tensor, running_mean, running_var, training, eps, momentum, weight, bias
    )
    if training and statistics and input_tensor.logical_volume():
        return MultiPlan([input_tensor.spec, *statistics], attributes)
    return Plan(input_tensor.spec, attributes)
