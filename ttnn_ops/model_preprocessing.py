"""Turning a torch module's parameters into the nested tensors that TTNN model code takes."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import nn

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.hardware import MathFidelity
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.mesh_mapping import TensorToMesh
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.dot_access import DotAccessDict
from ttnn_ops.namespaces import missing_name
from ttnn_ops.registry.ops.transfers import from_torch, to_device

#: Takes a module and its dotted name, and says whether its parameters become our tensors.
Chooser = Callable[[nn.Module, str], bool]
#: Takes a module and its dotted name, and returns its parameters, or nothing for the default.
Preprocessor = Callable[..., Mapping[Any, Any] | None]


class ParameterDict(DotAccessDict):
    """A module's parameters and children, by name."""


class ParameterList(list[Any]):
    """The children of a ``ModuleList``. As with a dictionary, ``in`` asks about an index."""

    def __contains__(self, index: Any) -> bool:
        return index in range(len(self))


class ModuleArgs(DotAccessDict):
    """A module's settings, with the size of the input that it got."""


class Conv2dArgs(ModuleArgs):
    pass


class ConvTranspose2dArgs(ModuleArgs):
    pass


class MaxPool2dArgs(ModuleArgs):
    pass


class GroupNormArgs(ModuleArgs):
    pass


def make_parameter_dict(dictionary: Mapping[Any, Any]) -> ParameterDict:
    """Give a nested dictionary attribute access."""
    if isinstance(dictionary, ParameterDict):
        return dictionary
    return ParameterDict(
        (name, make_parameter_dict(value) if _is_nested(value) else value)
        for name, value in dictionary.items()
    )


def _is_nested(value: object) -> bool:
    return isinstance(value, dict) and not isinstance(value, ModuleArgs)


def preprocess_linear_weight(
    weight: torch.Tensor,
    *,
    dtype: DataType,
    layout: Layout = Layout.TILE,
    weights_mesh_mapper: TensorToMesh | None = None,
) -> Tensor:
    """Convert a weight of shape (out, in) to the (in, out) that ``linear`` takes."""
    return from_torch(weight.T, dtype, layout=layout, mesh_mapper=weights_mesh_mapper)


def preprocess_linear_bias(
    bias: torch.Tensor,
    *,
    dtype: DataType,
    layout: Layout = Layout.TILE,
    weights_mesh_mapper: TensorToMesh | None = None,
) -> Tensor:
    """Convert a bias to one row."""
    return from_torch(bias.reshape(1, -1), dtype, layout=layout, mesh_mapper=weights_mesh_mapper)


def preprocess_layernorm_parameter(
    parameter: torch.Tensor, *, dtype: DataType, layout: Layout = Layout.TILE
) -> Tensor:
    """Convert a norm's weight or bias to one row."""
    return preprocess_linear_bias(parameter, dtype=dtype, layout=layout)


def preprocess_embedding_weight(weight: torch.Tensor, *, dtype: DataType) -> Tensor:
    """Convert an embedding table."""
    return from_torch(weight, dtype)


def fold_batch_norm2d_into_conv2d(conv: Any, bn: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the weight and bias of one convolution that equals `conv` followed by `bn`."""
    if bn.running_var is None:
        raise ArgumentError("fold_batch_norm2d_into_conv2d: bn keeps no running statistics")
    gain = (bn.running_var + bn.eps).rsqrt() * (1 if bn.weight is None else bn.weight)
    centre = -bn.running_mean if conv.bias is None else conv.bias - bn.running_mean
    return conv.weight * gain.view(-1, 1, 1, 1), centre * gain + (0 if bn.bias is None else bn.bias)


def _own_parameters(model: nn.Module, convert: bool) -> ParameterDict:
    def one(name: str, values: torch.Tensor) -> Any:
        is_linear_weight = isinstance(model, nn.Linear) and name == "weight"
        if not convert:
            return values.T.contiguous() if is_linear_weight else values
        if is_linear_weight:
            return preprocess_linear_weight(values, dtype=DataType.BFLOAT16)
        if isinstance(model, nn.Linear | nn.LayerNorm):
            return preprocess_linear_bias(values, dtype=DataType.BFLOAT16)
        return from_torch(values, DataType.BFLOAT16 if values.is_floating_point() else None)

    own = model.named_parameters(recurse=False, remove_duplicate=False)
    return ParameterDict((name, one(name, values)) for name, values in own)


def convert_torch_model_to_ttnn_model(
    model: nn.Module,
    *,
    convert_to_ttnn: Chooser | None = None,
    custom_preprocessor: Preprocessor | None = None,
    name: str = "",
    ttnn_module_args: Any = None,
) -> ParameterDict | ParameterList:
    """Convert a module's parameters and those of its children to host tensors."""
    choose = convert_to_ttnn or (lambda module, name: True)

    def convert_child(key: str | int, child: nn.Module) -> ParameterDict | ParameterList:
        return convert_torch_model_to_ttnn_model(
            child,
            convert_to_ttnn=choose,
            custom_preprocessor=custom_preprocessor,
            name=f"{name}.{key}" if name else str(key),
            ttnn_module_args=ttnn_module_args and ttnn_module_args.get(key),
        )

    if isinstance(model, nn.ModuleList):
        return ParameterList(convert_child(index, child) for index, child in enumerate(model))
    if custom_preprocessor is not None:
        offered = {"ttnn_module_args": ttnn_module_args, "convert_to_ttnn": choose}
        wanted = offered.keys() & inspect.signature(custom_preprocessor).parameters.keys()
        if custom := custom_preprocessor(model, name, **{key: offered[key] for key in wanted}):
            return make_parameter_dict(custom)
    parameters = _own_parameters(model, choose(model, name))
    for child_name, child in model.named_children():
        key = int(child_name) if child_name.isdigit() else child_name
        if converted := convert_child(key, child):
            parameters[key] = converted
    return parameters


def move_to_device(parameters: Any, device: Device) -> Any:
    """Move the tensors in nested parameters to a device, in place, and return the parameters."""
    if isinstance(parameters, Tensor):
        return to_device(parameters, device)
    if isinstance(parameters, ParameterDict | ParameterList):
        keys = list(parameters) if isinstance(parameters, dict) else range(len(parameters))
        for key in keys:
            parameters[key] = move_to_device(parameters[key], device)
    return parameters


_WINDOW = ("kernel_size", "stride", "padding", "dilation")
_CONVOLUTION = (*_WINDOW, "in_channels", "out_channels", "groups", "padding_mode")
_DESCRIBED: dict[type[nn.Module], tuple[type[ModuleArgs], tuple[str, ...]]] = {
    nn.Conv2d: (Conv2dArgs, _CONVOLUTION),
    nn.ConvTranspose2d: (ConvTranspose2dArgs, (*_CONVOLUTION, "output_padding")),
    nn.MaxPool2d: (MaxPool2dArgs, _WINDOW),
    nn.GroupNorm: (GroupNormArgs, ("num_groups", "num_channels", "eps", "affine")),
}


def _describe(module: nn.Module, shape: torch.Size, device: Device | None) -> DotAccessDict:
    for module_kind, (kind, names) in _DESCRIBED.items():
        if isinstance(module, module_kind):
            args = kind({name: getattr(module, name) for name in names}, dtype=DataType.BFLOAT16)
            args.update(batch_size=shape[0], input_height=shape[-2], input_width=shape[-1])
            if "in_channels" in args:
                args.update(weights_dtype=DataType.BFLOAT16, math_fidelity=MathFidelity.HiFi4)
                args.update(device=device)
            else:
                args.update(input_channels=shape[1])
            return args
    return DotAccessDict()


def infer_ttnn_module_args(
    *, model: nn.Module, run_model: Callable[[nn.Module], Any] | None, device: Device | None = None
) -> DotAccessDict | None:
    """Run a model once, and describe each convolution, max pool and group norm that ran.

    The result is nested as the modules are. Numbered children are under both ``0`` and ``"0"``.
    """
    if run_model is None:
        return None
    seen: dict[nn.Module, DotAccessDict] = {}

    def note(module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        first = next(iter((*args, *kwargs.values())), None)
        seen[module] = _describe(module, getattr(first, "shape", torch.Size()), device)

    def gather(module: nn.Module) -> DotAccessDict:
        found = seen.get(module, DotAccessDict())
        for name, child in module.named_children():
            if (described := gather(child)) or child in seen:
                found[name] = found[int(name) if name.isdigit() else name] = described
        return found

    hooks = [each.register_forward_pre_hook(note, with_kwargs=True) for each in model.modules()]
    try:
        with torch.no_grad():
            run_model(model)
    finally:
        for hook in hooks:
            hook.remove()
    return gather(model)


def preprocess_model(
    *,
    initialize_model: Callable[[], nn.Module] | None = None,
    convert_to_ttnn: Chooser | None = None,
    custom_preprocessor: Preprocessor | None = None,
    device: Device | None = None,
    prefix: str | None = "",
    run_model: Callable[[nn.Module], Any] | None = None,
    model_name: object = None,
    version: object = None,
    reader_patterns_cache: object = None,
) -> Any:
    """Convert a model's parameters, nested as its modules are.

    Floats become bfloat16. A linear weight is transposed, a linear bias or a layer norm's
    parameter becomes one row, and these three get ``TILE_LAYOUT``. There is no model cache, so
    `model_name` and `version` have no effect.

    Args:
        initialize_model: Returns the torch module, which is put in evaluation mode.
        convert_to_ttnn: Given a module and its name, says whether to convert its parameters or
            leave them as torch tensors.
        custom_preprocessor: Given a module and its name, returns a dictionary that stands for the
            module and its children, or nothing for the default.
        device: Where the tensors go; the host by default.
        prefix: The name of the top module.
        run_model: Runs the model, so that a `custom_preprocessor` with a ``ttnn_module_args``
            parameter gets what ``infer_ttnn_module_args`` finds.
    """
    if initialize_model is None:
        raise ArgumentError("preprocess_model: initialize_model is needed; there is no model cache")
    model = initialize_model().eval()
    parameters = convert_torch_model_to_ttnn_model(
        model,
        convert_to_ttnn=convert_to_ttnn,
        custom_preprocessor=custom_preprocessor,
        name=prefix or "",
        ttnn_module_args=infer_ttnn_module_args(model=model, run_model=run_model, device=device),
    )
    return parameters if device is None else move_to_device(parameters, device)


preprocess_model_parameters = preprocess_model


def __getattr__(name: str) -> Any:
    raise missing_name(f"model_preprocessing.{name}")
