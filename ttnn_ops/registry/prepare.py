"""The first call of its kind: check it, run the rule and build the kernel."""

import copy
import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy

from ttnn_ops.core.device import Device, Executable
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, RegistrationError, TtnnError
from ttnn_ops.core.op_configs import OpConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor, buffer_of
from ttnn_ops.registry.keys import NUMBERS, run_time_number
from ttnn_ops.registry.parameters import how_to_upload
from ttnn_ops.registry.placement import place
from ttnn_ops.registry.plan import Decline, MultiPlan, Operand, Plan, ScalarOperand

#: In place of a back end's name: a kernel made of the primitives that every back end has.
EVERY_BACKEND = "*"


@dataclass(slots=True, eq=False)
class Prepared:
    """A program-cache entry."""

    plan: Plan[Any] | MultiPlan[Any]
    #: The specs that the rule gave, before ``dtype`` or ``output_tensor`` changed them.
    natural: Sequence[TensorSpec]
    #: One per operand, in the order of the call.
    operands: list[Operand | ScalarOperand]
    devices: set[Device]
    executable: Executable | None = None
    #: Why there is no executable.
    reason: str = ""
    #: Position or keyword of the argument that the result replaces, or shares storage with.
    into: int | str | None = None
    view_of: int | str | None = None
    #: All that a repeated call needs: its `Route`, the function from operands to buffers, the
    #: result's spec, and the slot of the tensor that it shares storage with or replaces.
    route: tuple["Route", Callable[..., Any], Any, int] | None = None


class Route(enum.IntEnum):
    NEW = 0
    VIEW = 1
    INTO = 2
    #: In place of a spec it has the function that arranges the tensors, and then their specs.
    SEVERAL = 3


@dataclass
class Binder:
    """Replaces a call's tensors and run-time numbers with what a rule may see of them."""

    operation: Any
    placeholders: list[Operand | ScalarOperand] = field(default_factory=list)
    operands: list[Any] = field(default_factory=list)

    def bind(
        self, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        parameters = self.operation.parameters
        if len(args) > len(parameters.positional):
            raise ArgumentTypeError(
                f"takes at most {len(parameters.positional)} positional arguments "
                f"({', '.join(parameters.positional)}); got {len(args)}"
            )
        named = zip(parameters.positional, args, strict=False)
        return (
            [self._argument(name, value, index) for index, (name, value) in enumerate(named)],
            {name: self._argument(name, value, name) for name, value in kwargs.items()},
        )

    def _argument(self, name: str, value: Any, source: int | str) -> Any:
        parameters = self.operation.parameters
        if name in parameters.hints:
            return None
        if name in parameters.scalars and isinstance(value, NUMBERS):
            number, whole = run_time_number(value)
            return self._add(ScalarOperand(name, len(self.operands), whole), number)
        return self._value(name, value, source)

    def _value(self, name: str, value: Any, source: int | str) -> Any:
        if isinstance(value, Tensor):
            operand = Operand(value.spec, name, len(self.operands), source)
            return self._add(operand, buffer_of(value, name))
        if isinstance(value, list | tuple):
            items = [self._value(f"{name}[{i}]", item, source) for i, item in enumerate(value)]
            return items if isinstance(value, list) else tuple(items)
        if isinstance(value, OpConfig):
            # A plan may keep the config, and the caller may change it afterwards.
            return copy.copy(value)
        return value.item() if isinstance(value, numpy.number | numpy.bool_) else value

    def _add(self, placeholder: Operand | ScalarOperand, operand: Any) -> Operand | ScalarOperand:
        self.placeholders.append(placeholder)
        self.operands.append(operand)
        return placeholder


def plan_call(
    operation: Any, args: Sequence[Any], kwargs: Mapping[str, Any], on_host: bool = False
) -> tuple[Prepared, list[Any]]:
    """Validate a call and return its plan, with no executable yet, and its operands."""
    try:
        if operation.reference is None:
            raise RegistrationError("the op cannot be called until its fallback is attached")
        binder, parameters = Binder(operation), operation.parameters
        seen_args, seen_kwargs = binder.bind(args, kwargs)
        seen_kwargs = parameters.respell(seen_kwargs)
        given = parameters.bind(seen_args, seen_kwargs)
        tensors = [item for item in binder.placeholders if isinstance(item, Operand)]
        _check_devices(tensors, on_host or operation.on_host)
        natural = operation.function(*seen_args, **seen_kwargs)
        plan = place(natural, {name: given.get(name) for name in parameters.shared})
        specs = [*(tensor.spec for tensor in tensors), *plan.outputs]
        devices = {spec.device for spec in specs if spec.device is not None}
        if closed := [device for device in devices if not device.is_open]:
            raise ArgumentError(f"device is {closed[0]}: the device was closed")
    except TtnnError as error:
        raise error.within(operation.name) from None
    prepared = Prepared(plan, natural.outputs, binder.placeholders, devices)
    if isinstance(plan, Plan):
        prepared.into = getattr(plan.into, "source", None)
        prepared.view_of = getattr(plan.view_of, "source", None)
    return prepared, binder.operands


def build(operation: Any, prepared: Prepared) -> None:
    """Give a planned call its executable, or the reason why it has none."""
    if not prepared.devices:
        return
    backend = next(iter(prepared.devices)).backend
    kernel = operation.kernel_for(backend)
    try:
        if kernel is None:
            raise Decline(f"it has no {backend.name} kernel")
        prepared.executable = backend.build(kernel, prepared.plan, len(prepared.operands))
    except Decline as declined:
        prepared.reason = str(declined)
        return
    prepared.route = _route(prepared.plan, prepared.executable)


def _route(plan: Plan[Any] | MultiPlan[Any], executable: Executable) -> Any:
    if isinstance(plan, MultiPlan):
        return Route.SEVERAL, executable.run, (plan.result, *plan.outputs), 0
    if isinstance(plan.into, Operand):
        return Route.INTO, executable.run_in_place, None, plan.into.slot
    if isinstance(plan.view_of, Operand):
        return Route.VIEW, executable.run, plan.output, plan.view_of.slot
    return Route.NEW, executable.run, plan.output, 0


def _check_devices(tensors: Sequence[Operand], on_host: bool) -> None:
    if on_host and all(tensor.spec.device is None for tensor in tensors):
        return
    for tensor in tensors:
        device, first = tensor.spec.device, tensors[0].spec.device
        if device is None or first is None:
            raise ArgumentError(
                f"{tensor} is on the host; {how_to_upload('...')} "
                f"or ttnn_ops.to_device({tensor}, device)"
            )
        if not device.same_hardware(first):
            raise ArgumentError(f"{tensor} is on {device}, but {tensors[0]} is on {first}")
