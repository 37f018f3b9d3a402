"""Preparing a convolution's weight and bias on the host, and putting them on a device.

A prepared weight is the matrix ``[taps * in_channels / groups, out_channels]``, in the
``weights_dtype`` of ``conv_config`` if it names one. A block format then shares each exponent among
output channels, as in TTNN. The matrix suits any image, so the keywords that describe the image
are hints. ``device`` is where the result goes.
"""

import weakref
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypedDict, Unpack

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.conv_configs import Conv2dConfig
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError, TtnnError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.shards import shards_of
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import (
    Tensor,
    buffer_of,
    check_host_read,
    load,
    store_bytes,
    store_shards,
    wrap,
)
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import Op, Operation
from ttnn_ops.registry.plan import Operand
from ttnn_ops.registry.prepare import plan_call

P = ParamSpec("P")

#: Buffers never change, so a host weight that is passed on every call is prepared once.
_PREPARED: weakref.WeakKeyDictionary[Buffer, dict[Hashable, tuple[TensorSpec, Buffer]]]
_PREPARED = weakref.WeakKeyDictionary()


class Layer(TypedDict, total=False):
    input_memory_config: object
    input_layout: object
    input_dtype: object
    output_dtype: object
    in_channels: object
    out_channels: object
    batch_size: object
    input_height: object
    input_width: object
    kernel_size: object
    stride: object
    padding: object
    output_padding: object
    dilation: object
    has_bias: object
    compute_config: object
    slice_config: object
    dram_slice_config: object


def _as_row(bias: torch.Tensor) -> torch.Tensor:
    return bias.reshape(1, 1, 1, -1)


def _as_matrix(weight: torch.Tensor) -> torch.Tensor:
    return weight.movedim(1, -1).flatten(1).T


def _as_transposed_matrix(weight: torch.Tensor, groups: int, mirror_kernel: bool) -> torch.Tensor:
    weight = weight if mirror_kernel else weight.flip(2, 3)
    return _as_matrix(weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 1))


def _weights_dtype(tensor: Tensor, conv_config: Any) -> DataType:
    return getattr(conv_config, "weights_dtype", None) or tensor.dtype


def _prepared(
    tensor: Tensor, device: Device, config: Any, arrange: Callable[..., torch.Tensor], *how: int
) -> Tensor:
    dtype = _weights_dtype(tensor, config)
    if not dtype.is_float:
        raise ArgumentError(f"the weights' dtype is {dtype.label}; expected a float dtype")
    if not device.is_open:
        raise ArgumentError(f"device is {device}: the device was closed")
    known = _PREPARED.setdefault(buffer_of(tensor), {})
    key = (tensor.spec, device, dtype, arrange, how)
    if key not in known:
        buffers = shards_of(buffer_of(tensor))
        check_host_read(tensor)
        arranged = {b: arrange(load(b, tensor.spec), *how).contiguous() for b in set(buffers)}
        shards = [arranged[b] for b in buffers] * (len(device.members) if len(buffers) == 1 else 1)
        spec = TensorSpec(shards[0].shape, dtype, Layout.TILE, device=device)
        # Only the latest is kept, or a long-lived weight would hold a copy for each closed device.
        known.clear()
        known[key] = spec, store_shards(shards, spec)
    spec, buffer = known[key]
    return wrap(spec, [buffer])


def _check_weight(tensor: Tensor, ranks: tuple[int, ...], given: str, expected: str) -> None:
    check_dtype(Operand(tensor.spec, "weight_tensor", 0, 0), FLOAT_DTYPES)
    if given != expected:
        raise ArgumentError(f"weights_format is {given!r}; expected {expected!r}")
    if len(tensor.shape) not in ranks or not tensor.logical_volume():
        raise ArgumentError(f"weight_tensor has shape {tuple(tensor.shape)}; expected {expected}")


class Preparation(Operation[P, Tensor]):
    """Host work on a tensor, with arguments that are checked against their annotations.

    Interceptors do not see it, since they take a transfer's values to stay in their order.
    """

    def __init__(self, function: Callable[P, Tensor]) -> None:
        super().__init__(function, family="conv_pool")

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Tensor:
        try:
            self.parameters.bind(args, kwargs)
            result: Tensor = self.function(*args, **kwargs)
        except TtnnError as error:
            raise error.within(self.name) from None
        return result


@Preparation
def prepare_conv_weights(
    weight_tensor: Tensor,
    *,
    device: Device,
    weights_format: str = "OIHW",
    groups: object = 1,
    conv_config: Conv2dConfig | None = None,
    **layer: Unpack[Layer],
) -> Tensor:
    """Put the weight of ``conv2d`` or ``conv1d`` on a device, ready for use.

    Args:
        weight_tensor: The weight as torch holds it.
        weights_format: Only ``"OIHW"``.

    Example:
        >>> weight = ttnn_ops.from_torch(torch.ones(8, 4, 3, 3))
        >>> ttnn_ops.prepare_conv_weights(weight, device=device).shape
        Shape([36, 8])
    """
    _check_weight(weight_tensor, (3, 4), weights_format, "OIHW")
    return _prepared(weight_tensor, device, conv_config, _as_matrix)


@Preparation
def prepare_conv_transpose2d_weights(
    weight_tensor: Tensor,
    *,
    device: Device,
    weights_format: str = "IOHW",
    groups: int = 1,
    mirror_kernel: bool = True,
    conv_config: Conv2dConfig | None = None,
    **layer: Unpack[Layer],
) -> Tensor:
    """Put the weight of ``conv_transpose2d`` on a device, ready for use.

    Args:
        weight_tensor: The weight as torch holds it.
        weights_format: Only ``"IOHW"``.
        groups: The number of independent groups of channels.
        mirror_kernel: False if the weight's height and width are already reversed.

    Example:
        >>> weight = ttnn_ops.from_torch(torch.ones(4, 8, 3, 3))
        >>> ttnn_ops.prepare_conv_transpose2d_weights(weight, device=device).shape
        Shape([36, 8])
    """
    _check_weight(weight_tensor, (4,), weights_format, "IOHW")
    groups, inputs = groups or 1, weight_tensor.shape[0]
    if groups < 0 or inputs % groups:
        raise ArgumentError(f"groups is {groups}; expected a divisor of {inputs} input channels")
    return _prepared(
        weight_tensor, device, conv_config, _as_transposed_matrix, groups, mirror_kernel
    )


@Preparation
def prepare_conv_bias(
    bias_tensor: Tensor,
    *,
    device: Device,
    groups: object = 1,
    conv_config: Conv2dConfig | None = None,
    **layer: Unpack[Layer],
) -> Tensor:
    """Put the bias of ``conv2d`` or ``conv1d`` on a device, ready for use.

    Args:
        bias_tensor: One number for each output channel.

    Example:
        >>> ttnn_ops.prepare_conv_bias(ttnn_ops.from_torch(torch.ones(8)), device=device).shape
        Shape([1, 1, 1, 8])
    """
    return _prepared(bias_tensor, device, conv_config, _as_row)


@Preparation
def prepare_conv_transpose2d_bias(
    bias_tensor: Tensor,
    *,
    device: Device,
    groups: object = 1,
    conv_config: Conv2dConfig | None = None,
    **layer: Unpack[Layer],
) -> Tensor:
    """Put the bias of ``conv_transpose2d`` on a device, ready for use.

    Args:
        bias_tensor: One number for each output channel.

    Example:
        >>> bias = ttnn_ops.from_torch(torch.ones(8))
        >>> ttnn_ops.prepare_conv_transpose2d_bias(bias, device=device).shape
        Shape([1, 1, 1, 8])
    """
    return _prepared(bias_tensor, device, conv_config, _as_row)


def _needs_preparing(tensor: object, conv_config: Any) -> bool:
    return isinstance(tensor, Tensor) and (
        tensor.spec.device is None or _weights_dtype(tensor, conv_config) is not tensor.dtype
    )


class ConvolutionOp(Op[P, Any]):
    """An op that puts its host operands on the device, and can hand the weights back."""

    def __init__(self, rule: Callable[P, Any]) -> None:
        super().__init__(rule, Accuracy.ACCUMULATED, family="conv_pool")

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Any:
        config = kwargs.get("conv_config")
        if _needs_preparing(kwargs.get("input_tensor"), None) or any(
            _needs_preparing(kwargs.get(name), config) for name in ("weight_tensor", "bias_tensor")
        ):
            try:
                self._upload(kwargs)
            except TtnnError as error:
                raise error.within(self.name) from None
        result = super().__call__(*args, **kwargs)
        if not kwargs.get("return_weights_and_bias"):
            return result
        weights = kwargs["weight_tensor"], kwargs.get("bias_tensor")
        return (*result, weights) if isinstance(result, tuple) else (result, weights)

    def _upload(self, given: dict[str, Any]) -> None:
        """Replace the operands that are on the host, or not yet in the config's dtype."""
        names = ("input_tensor", "weight_tensor", "bias_tensor")
        tensors = {name: given[name] for name in names if isinstance(given.get(name), Tensor)}
        places = [given.get("device"), *(tensor.spec.device for tensor in tensors.values())]
        device = next((place for place in places if isinstance(place, Device)), None)
        if device is None:
            raise ArgumentError("every tensor is on the host; pass device")
        # The rule sees the caller's own shapes first, so that its errors name them.
        placed = {name: wrap(t.spec.replace(device=device), t.cell) for name, t in tensors.items()}
        plan_call(self, (), given | placed)
        image, weight, config = given[names[0]], given[names[1]], given.get("conv_config")
        if image.spec.device is None:
            spec = placed["input_tensor"].spec
            stored = store_bytes(buffer_of(image).read(spec.nbytes), spec)
            given["input_tensor"] = wrap(spec, [stored])
        if _needs_preparing(weight, config):
            how: tuple[Any, ...] = (_as_matrix,)
            if len(weight.shape) == 2:
                how = (torch.clone,)
            elif "mirror_kernel" in self.parameters.own:
                mirror_kernel = given.get("mirror_kernel", True)
                how = _as_transposed_matrix, given.get("groups") or 1, mirror_kernel
            given["weight_tensor"] = _prepared(weight, device, config, *how)
        if _needs_preparing(given.get("bias_tensor"), config):
            given["bias_tensor"] = _prepared(given["bias_tensor"], device, config, _as_row)
