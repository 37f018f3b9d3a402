"""Running a schedule: stretches replay as traces, and the rest runs step by step."""

import functools
import time
import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.fx import Node
from torch.fx.node import map_arg

from ttnn_ops.core.callsite import originating
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, OutOfRangeError
from ttnn_ops.core.tensor import Tensor, values_of
from ttnn_ops.debug.session import CHECKER
from ttnn_ops.pytorch import nodes
from ttnn_ops.pytorch.schedule import Place, Schedule, Step, Stretch
from ttnn_ops.pytorch.transfers import arranged, upload
from ttnn_ops.pytorch.values import Value
from ttnn_ops.pytorch.weights import Weights
from ttnn_ops.registry.capture import capture
from ttnn_ops.registry.fallback_log import falling_back
from ttnn_ops.registry.intercept import INTERCEPTORS
from ttnn_ops.registry.ops.transfers import to_torch
from ttnn_ops.registry.plan import Decline

#: Each stretch keeps the traces of so many shapes.
TRACES = 16
#: A graph serves every module of its class, and keeps the weights of so many.
_MODULES = 1024
#: A result of this size is handed to torch in the device's own memory, if nothing else has it.
_UNCOPIED_BYTES = 1 << 20


@dataclass(frozen=True)
class Trace:
    """A stretch at one set of shapes."""

    replay: Callable[[Sequence[Tensor]], Sequence[Tensor]] | None
    #: What later steps read. A value's tensor has a position among the inputs and the results.
    made: list[tuple[Node, int | None, Any]]
    frees: list[Node]
    #: Where the trace stops, and the reason if that step was declined.
    end: int
    reason: str


@dataclass
class Slot:
    met: bool = False
    trace: Trace | None = None


class Model:
    """A graph with one state of its weights."""

    def __init__(self, weights: Weights, has_changed: bool) -> None:
        self.weights = weights
        #: Weights that have changed once may change at every call, as they do in training.
        self.has_changed = has_changed
        self.slots = functools.cache(lambda start: functools.lru_cache(TRACES)(lambda key: Slot()))
        self.guards: list[Any] = []


def _key(value: Any) -> Hashable:
    if type(value) is not Value:
        return value if type(value) is int else repr(value)
    return value.base.spec if type(value.base) is Tensor else value.base, value.shape, value.strides


def _is_on_device(value: Any) -> bool:
    return type(value) is Value and type(value.base) is Tensor


def _rebased(value: Value, base: Any) -> Value:
    return Value(base, value.dtype, value.shape, value.strides)


class Run:
    """One call of a graph."""

    def __init__(self, schedule: Schedule, model: Model, args: Sequence[Any]) -> None:
        self.schedule, self.model, self.args = schedule, model, args
        #: Results as the device has them, and as torch does. Numbers may be in either.
        self.values: dict[Node, Any] = {}
        self.host = {node: args[at] for node, at in schedule.inputs.items()}
        self.watched = bool(INTERCEPTORS)
        self._handed_out: set[int] = set()

    def outputs(self) -> Any:
        steps, at = self.schedule.steps, 0
        while at < len(steps):
            reason = steps[at].reason
            if steps[at].place is Place.DEVICE:
                at, reason = self._stretch(self.schedule.stretch(at))
                if not reason:
                    continue
            self._in_torch(steps[at], reason)
            at += 1
        return map_arg(self.schedule.outputs, self._for_torch)

    def _for_device(self, node: Node) -> Any:
        if node not in self.values:
            if node in self.schedule.constants:
                return self.model.weights.value(node)
            given = self.host[node]
            is_tensor = isinstance(given, torch.Tensor)
            self.values[node] = upload(given, self.schedule.options.device) if is_tensor else given
        return self.values[node]

    def _for_torch(self, node: Node) -> Any:
        """Return a result with the strides and the aliasing that it has in eager."""
        if node in self.host:
            return self.host[node]
        if node in self.schedule.weights:
            return self.args[self.schedule.weights[node]]
        if nodes.is_view(node):
            self.host[node] = nodes.call_in_torch(node, self._for_torch)
        elif node in self.schedule.constants and not self._fits_device(node):
            self.host[node] = self.model.weights.in_torch(node)
        else:
            self.host[node] = self._download(node)
        return self.host[node]

    def _fits_device(self, node: Node) -> bool:
        is_tensor = node.op != "get_attr" and isinstance(nodes.example(node), torch.Tensor)
        return is_tensor and not nodes.unsupported([node]) and self.schedule.order(node) is not None

    def _download(self, node: Node) -> Any:
        value = self._for_device(node)
        if type(value) is not Value:
            return value
        if not _is_on_device(value):
            value = Value.of(value.compact().dense()).expand(value.shape)
        base: Any = value.base
        stored = to_torch(base) if self.watched else values_of(base)
        buffer = id(base.cell[0])
        shared = buffer in self._handed_out or buffer in self.model.weights.buffers
        self._handed_out.add(buffer)
        return arranged(
            stored.as_strided(value.shape, value.strides),
            self.schedule.order(node) or tuple(range(value.rank)),
            nodes.example(node).device,
            copy=shared or base.spec.nbytes < _UNCOPIED_BYTES,
        )

    def _in_torch(self, step: Step, reason: str) -> None:
        node = step.node

        def as_it_is(each: Node) -> Any:
            return self._download(each) if each in self.values else self._for_torch(each)

        # What a declined step's inputs view may be gone, and it does not depend on their strides.
        read = as_it_is if step.place is Place.DEVICE else self._for_torch
        inputs = {each: read(each) for each in node.all_input_nodes}
        if not reason:
            result = nodes.call_in_torch(node, inputs.__getitem__)
        else:
            name, start = str(node.target), time.perf_counter()
            with falling_back(name, reason):
                result = nodes.call_in_torch(node, inputs.__getitem__)
            if self.watched:
                with originating(self.schedule.origin(node)):
                    CHECKER.record_fallback(name, reason, time.perf_counter() - start)
        for made, value in step.results(result):
            is_new = isinstance(value, torch.Tensor) and not nodes.is_view(made)
            if is_new and value.layout is torch.strided and (order := self.schedule.order(made)):
                value = arranged(value, order, value.device)
            self.host[made] = value
        self._free(step.frees)

    def _free(self, dead: Sequence[Node]) -> None:
        for node in dead:
            self.values.pop(node, None)
            self.host.pop(node, None)

    def _step_by_step(self, stretch: Stretch) -> tuple[int, str]:
        """Run a stretch, up to a step that is declined. Return where it stopped, and why."""
        for at in range(stretch.start, stretch.end):
            step = self.schedule.steps[at]
            try:
                if self.watched:
                    with originating(self.schedule.origin(step.node)):
                        result = step.apply(self._for_device)
                else:
                    result = step.apply(self._for_device)
            except OutOfRangeError:
                raise
            except (Decline, ArgumentError, ArgumentTypeError) as refusal:
                return at, str(refusal)
            self.values.update(step.results(result))
            self._free(step.frees)
        return stretch.end, ""

    def _stretch(self, stretch: Stretch) -> tuple[int, str]:
        if self.watched:
            return self._step_by_step(stretch)
        inputs = [*map(self._for_device, stretch.inputs)]
        slot = self.model.slots(stretch.start)(tuple(map(_key, inputs)))
        # A shape that may never come again is not worth a trace.
        if not slot.met and (self.model.has_changed or not stretch.is_static):
            slot.met = True
            return self._step_by_step(stretch)
        tensors = [each.base for each in inputs if _is_on_device(each)]
        trace = slot.trace
        if trace is None:
            trace, results = self._capture(stretch, inputs, tensors)
            slot.trace = trace
        else:
            results = trace.replay(tensors) if trace.replay else []
        tensors += results
        for node, at, value in trace.made:
            self.values[node] = value if at is None else _rebased(value, tensors[at])
        self._free(trace.frees)
        return trace.end, trace.reason

    def _capture(
        self, stretch: Stretch, inputs: Sequence[Any], tensors: Sequence[Tensor]
    ) -> tuple[Trace, Sequence[Tensor]]:
        inner = Run(self.schedule, self.model, self.args)
        inner.watched = False
        made: list[tuple[Node, int | None, Any]] = []
        stops: list[tuple[int, str]] = []

        def function(*given: Tensor) -> list[Tensor]:
            bases = iter(given)
            for node, value in zip(stretch.inputs, inputs, strict=True):
                inner.values[node] = _rebased(value, next(bases)) if _is_on_device(value) else value
            stops.append(inner._step_by_step(stretch))
            known = {id(each): (at, each) for at, each in enumerate(given)}
            for node, value in inner.values.items():
                if node in stretch.inputs:
                    continue
                at = None
                if _is_on_device(value):
                    at = known.setdefault(id(value.base), (len(known), value.base))[0]
                    value = _rebased(value, None)
                made.append((node, at, value))
            return [each for _, each in known.values()][len(given) :]

        replay, results = capture(self.schedule.options.device, function, tensors)
        end, reason = stops[0]
        frees = [node for node in stretch.inputs if self.schedule.last_use[node] < end]
        return Trace(replay if results else None, made, frees, end, reason), results


class CompiledGraph:
    """What AOTAutograd calls, with the weights among the inputs."""

    def __init__(self, schedule: Schedule) -> None:
        # On the instance, since torch copies its attributes to the wrapper of a backward graph.
        self._boxed_call = True
        self.schedule = schedule
        self._positions = list(schedule.weights.values())
        self._models: dict[tuple[int, ...], Model] = {}

    def __call__(self, args: list[Any]) -> Any:
        device = self.schedule.options.device
        if not device.is_open:
            raise ArgumentError(f"torch.compile: device is {device}: the device was closed")
        tensors = [args[at] for at in self._positions]
        key = tuple(map(id, tensors))
        # The stale model lives through this call, so that the weights that stayed are found.
        model = stale = self._models.get(key)
        if model is None or not model.weights.watch.unchanged(tensors):
            model = self._load(key, tensors, stale is not None)
        with torch.no_grad(), torch._C._DisableAutocast():
            return Run(self.schedule, model, args).outputs()

    def _load(self, key: tuple[int, ...], tensors: list[torch.Tensor], has_changed: bool) -> Model:
        models = self._models
        model = models[key] = Model(Weights(self.schedule, tensors), has_changed)
        model.guards = [weakref.ref(each, lambda _: models.pop(key, None)) for each in tensors]
        if len(models) > _MODULES:
            models.pop(next(iter(models)), None)
        return model
