"""The back end of a mesh. It runs a program of the devices' own back end for each shard."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.device import Backend, Device, Executable
from ttnn_ops.core.errors import TtnnError
from ttnn_ops.core.shards import ShardedBuffer, upload_shards
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.exchange import Exchange, Part, Route
from ttnn_ops.registry.plan import MultiPlan, Operand, Plan


class _Fetch(NamedTuple):
    """Where a collective's program finds one of its operands."""

    slot: int
    shard: int
    #: The spec of the copy to make, if the shard lies in another memory.
    copy: TensorSpec | None

    def buffer(self, operands: Sequence[Any]) -> Buffer:
        source: Buffer = operands[self.slot].shards[self.shard]
        if self.copy is None or self.copy.device is None:
            return source
        return self.copy.device.backend.upload(source.read(self.copy.nbytes), self.copy)


class _Task(NamedTuple):
    """One device's share of a call."""

    executable: Executable
    #: ``None`` if the program takes the device's own shard of each operand.
    fetches: Sequence[_Fetch] | None

    def operands(self, whole: Sequence[Any], shard: int) -> list[Any]:
        if self.fetches is not None:
            return [fetch.buffer(whole) for fetch in self.fetches]
        return [each.shards[shard] if type(each) is ShardedBuffer else each for each in whole]


class _MeshExecutable(Executable):
    def __init__(self, mesh: Device, tasks: Sequence[_Task]) -> None:
        self._mesh, self._tasks = mesh, tasks
        self.lent = tasks[0].executable.lent if tasks[0].fetches is None else None

    def run(self, operands: list[Any]) -> list[Buffer]:
        return self._run(operands, None)

    def run_guarded(self, operands: list[Any], faults: list[str]) -> list[Buffer]:
        return self._run(operands, faults)

    def _run(self, whole: list[Any], faults: list[str] | None) -> list[Buffer]:
        if self.lent is not None:
            return [whole[self.lent]]
        # Devices with one memory share a program, and its result on the same buffers.
        done: dict[Hashable, tuple[list[Buffer], list[Any]]] = {}
        results = []
        for shard, task in enumerate(self._tasks):
            operands = task.operands(whole, shard)
            key = (task.executable, *map(id, operands))
            if key not in done:
                # The operands are held so that no other object gets one of their ids.
                done[key] = self._run_shard(shard, operands.copy(), faults), operands
            results.append(done[key][0])
        return list(map(ShardedBuffer, zip(*results, strict=True)))

    def _run_shard(self, shard: int, operands: list[Any], faults: list[str] | None) -> list[Buffer]:
        executable = self._tasks[shard].executable
        try:
            if faults is None:
                return executable.run(operands)
            found: list[str] = []
            outputs = executable.run_guarded(operands, found)
            faults += [f"{fault} in {self._mesh.shard_name(shard)}" for fault in found]
            return outputs
        except TtnnError as error:
            error.args = (f"{error} (in {self._mesh.shard_name(shard)})",)
            raise


class MeshBackend(Backend):
    def __init__(self, mesh: Device, inner: Backend) -> None:
        self._mesh, self._inner = mesh, inner
        self.name, self.has_primitives = inner.name, inner.has_primitives

    def upload(self, stored: torch.Tensor, spec: TensorSpec) -> Buffer:
        return upload_shards([stored] * len(self._mesh.members), spec)

    def build(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> Executable:
        built: dict[Hashable, _Task] = {}
        tasks = []
        for shard, member in enumerate(self._mesh.members):
            route = plan.attributes.routes[shard] if type(plan.attributes) is Exchange else None
            if (key := (member.memory, route)) not in built:
                local, fetches = _localised(plan, self._mesh, shard)
                count = operand_count if fetches is None else len(fetches)
                built[key] = _Task(self._inner.build(kernel, local, count), fetches)
            tasks.append(built[key])
        return _MeshExecutable(self._mesh, tasks)

    def synchronize(self, device_id: int) -> None:
        self._inner.synchronize(device_id)

    def release_cached_memory(self) -> None:
        self._inner.release_cached_memory()


def plan_of_one_device(call: OpCall) -> tuple[Any, int]:
    """Return a plan that a back end can build by itself, and its number of operands."""
    if not call.is_collective or (mesh := call.inputs[0].spec.device) is None:
        return call.prepared.plan, len(call.operands)
    plan, fetches = _localised(call.prepared.plan, mesh, call.shards - 1)
    return plan, len(fetches or ())


def _localised(plan: Any, mesh: Device, shard: int) -> tuple[Any, list[_Fetch] | None]:
    """Return a plan for one device. That of a collective has an operand for each part."""
    member = mesh.members[shard]
    plan = _moved(plan, member)
    if type(plan.attributes) is not Exchange:
        return plan, None
    route, parts, fetches = plan.attributes.routes[shard], [], []
    for slot, (tensor, source) in enumerate(route.parts):
        assert isinstance(tensor, Operand)
        spec = tensor.spec.replace(device=member)
        parts.append(Part(Operand(spec, tensor.name, slot, tensor.source), source))
        is_near = mesh.members[source].memory == member.memory
        fetches.append(_Fetch(tensor.slot, source, None if is_near else spec))
    exchange = plan.attributes._replace(routes=[Route(tuple(parts), route.window)])
    return replace(plan, attributes=exchange), fetches


def _moved(plan: Plan[Any] | MultiPlan[Any], member: Device) -> Plan[Any] | MultiPlan[Any]:
    outputs = [spec.replace(device=member) for spec in plan.outputs]
    if isinstance(plan, Plan):
        return replace(plan, output=outputs[0])
    return replace(plan, outputs=outputs)
