"""The keywords that TTNN repeats on every op, declared and handled once.

A rule takes one of these sets, or its family's extension of one, as ``**placement``. A keyword
annotated ``object`` is a hardware hint: it takes any value and has no effect. Fallbacks and kernels
see neither the hints nor the keywords that only place the result.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypedDict

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import MemoryConfig
from ttnn_ops.core.mesh import MeshCoordinateRange
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.plan import MultiPlan, Plan


class Placement(TypedDict, total=False):
    memory_config: MemoryConfig | None
    output_tensor: Tensor | None
    sub_core_grids: object
    sub_device_id: object
    queue_id: object
    cq_id: object


class Movement(Placement, total=False):
    pad_value: object
    reshape_tile_mode: object
    skip_padding_fill: object


class Compute(Placement, total=False):
    compute_kernel_config: object
    fast_and_approximate_mode: object


class Typed(Compute, total=False):
    dtype: DataType | None


#: The shared keywords that set a field of the result's spec.
_FIELDS = {
    "dtype": "dtype",
    "memory_config": "memory_config",
    "layout": "layout",
    "output_layout": "layout",
}
EFFECTIVE = frozenset({*_FIELDS, "output_tensor", "mesh_coords"})


def place(plan: Plan[Any] | MultiPlan[Any], given: Mapping[str, Any]) -> Plan[Any] | MultiPlan[Any]:
    """Apply the caller's shared keywords to the plan that the rule made."""
    changes = {field: given[name] for name, field in _FIELDS.items() if given.get(name)}
    target = given.get("output_tensor")
    _check_whole_mesh(given.get("mesh_coords"), plan.outputs[0])
    if isinstance(plan, MultiPlan):
        if target is not None:
            raise ArgumentError("output_tensor cannot hold this op's several results")
        outputs = [_changed(spec, changes) for spec in plan.outputs]
        is_list = isinstance(plan.outputs, list)
        return dataclasses.replace(plan, outputs=outputs if is_list else tuple(outputs))
    if plan.into is not None:
        if target is not None:
            raise ArgumentError(f"output_tensor is given, but the result replaces {plan.into}")
        target = plan.into
    if target is None:
        output = _changed(plan.output, changes)
        view_of = plan.view_of if output is plan.output else None
        return dataclasses.replace(plan, output=output, view_of=view_of)
    if target.shape != plan.output.shape:
        expected = tuple(plan.output.shape)
        raise ArgumentError(f"{target} has shape {tuple(target.shape)}; the result has {expected}")
    # As in TTNN, the target chooses the dtype wherever the caller could have chosen it.
    dtype = changes.get("dtype", target.dtype if "dtype" in given else plan.output.dtype)
    if target.dtype is not dtype:
        raise ArgumentError(f"{target} has dtype {target.dtype.label}; expected {dtype.label}")
    _changed(plan.output, {"dtype": dtype})
    return dataclasses.replace(plan, output=target.spec, into=target, view_of=None)


def _check_whole_mesh(coordinates: Any, spec: TensorSpec) -> None:
    if coordinates is None or spec.device is None:
        return
    if set(map(tuple, coordinates)) != set(MeshCoordinateRange(spec.device.shape)):
        raise ArgumentError(
            f"mesh_coords is {sorted(coordinates)}, but an op runs on all of {spec.device}; "
            "call it on the shards from get_device_tensors"
        )


def _changed(spec: TensorSpec, changes: Mapping[str, Any]) -> TensorSpec:
    dtype = changes.get("dtype", spec.dtype)
    if dtype is not spec.dtype and (dtype is DataType.BOOL or spec.dtype.is_float > dtype.is_float):
        raise ArgumentError(
            f"dtype {dtype.label} cannot hold a {spec.dtype.label} result; typecast the result"
        )
    return spec.replace(**changes)
