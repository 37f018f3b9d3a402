"""One call of an op: its kernel, its fallback and its reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.errors import ArgumentError, RegistrationError, TtnnError
from ttnn_ops.core.shards import shards_of
from ttnn_ops.core.tensor import Tensor, load, store, store_shards, wrap
from ttnn_ops.registry.by_shard import Compute, Reader, on_all_shards, on_each_shard
from ttnn_ops.registry.exchange import Exchange
from ttnn_ops.registry.fallback_log import falling_back
from ttnn_ops.registry.intercept import Call
from ttnn_ops.registry.parameters import Arguments
from ttnn_ops.registry.plan import Decline, MultiPlan, Operand
from ttnn_ops.registry.prepare import Prepared
from ttnn_ops.registry.reference import as_list, map_tensors


@dataclass(eq=False)
class OpCall(Call):
    """A validated call. It holds its input buffers, so it can be examined after it has run."""

    prepared: Prepared
    #: Buffers and run-time numbers, in the order of ``prepared.operands``.
    operands: list[Any]
    #: Set before the call runs, to poison and guard what the kernel writes.
    guarded: bool = False
    #: Set before the call runs, to compute its outputs in another way.
    implementation: Callable[["OpCall"], list[Buffer]] | None = None
    #: Misbehaviour seen while the call ran, in words.
    faults: list[str] = field(default_factory=list)
    #: Why the implementation would not take the call, if it declined.
    declined: str = ""
    #: After the call has run: the tensors in its result.
    outputs: Sequence[Tensor] = ()

    @property
    def on_device(self) -> bool:
        return not self.declined and bool(self.implementation or self.prepared.executable)

    @property
    def fallback_reason(self) -> str:
        return self.declined or self.prepared.reason

    @cached_property
    def inputs(self) -> list[Operand]:
        return [item for item in self.prepared.operands if isinstance(item, Operand)]

    @cached_property
    def shards(self) -> int:
        """How many shards the call runs on. If several, its values are read and given stacked."""
        if self.prepared.devices:
            return next(iter(self.prepared.devices)).get_num_devices()
        counts = {len(shards_of(self.operands[operand.slot])) for operand in self.inputs} - {1}
        if len(counts) > 1:
            raise ArgumentError(
                f"the host tensors have {sorted(counts)} shards; expected one number"
            )
        return max(counts, default=1)

    def shard_name(self, shard: int) -> str:
        return next(iter(self.prepared.devices)).shard_name(shard)

    @property
    def is_collective(self) -> bool:
        return type(self.prepared.plan.attributes) is Exchange

    def compute_in_torch(self, compute: Compute, read: Reader | None = None) -> list[Any]:
        """Apply a function of the form of the op's fallback to all of the call's shards."""
        read = read or self.read
        if self.is_collective:
            return on_all_shards(compute, read, self.inputs[0].spec.device)
        return on_each_shard(compute, read, self.shards) if self.shards > 1 else compute(read)

    def result_shapes(self) -> list[tuple[int, ...]]:
        """Return the shapes that such a function must give."""
        device = self.inputs[0].spec.device if self.is_collective else None
        return [
            (*(device.shape if device else ()), *each.shape) for each in self.prepared.plan.outputs
        ]

    def execute(self) -> Any:
        try:
            return self.deliver(self._compute())
        except TtnnError as error:
            raise error.within(self.operation.name) from None

    def _compute(self) -> list[Buffer]:
        executable = self.prepared.executable
        if self.implementation is not None:
            try:
                return self.implementation(self)
            except Decline as decline:
                self.declined, executable = f"the candidate declined: {decline}", None
        if executable is not None and self.guarded:
            return executable.run_guarded(self.operands.copy(), self.faults)
        if executable is not None:
            return executable.run(self.operands.copy())
        if not self.prepared.devices:
            return self.store(self.reference())
        with falling_back(self.operation.name, self.fallback_reason):
            return self.store(self.reference())

    def deliver(self, buffers: Sequence[Buffer]) -> Any:
        """Return output buffers as the op's result."""
        plan = self.prepared.plan
        if isinstance(plan, MultiPlan):
            self.outputs = [wrap(spec, [b]) for spec, b in zip(plan.outputs, buffers, strict=True)]
            return plan.result(list(self.outputs))
        if self.prepared.into is not None:
            result = self._argument(self.prepared.into)
            result.cell[0] = buffers[0]
        elif self.prepared.view_of is not None and self.implementation is None:
            result = wrap(plan.output, self._argument(self.prepared.view_of).cell)
        else:
            result = wrap(plan.output, [buffers[0]])
        self.outputs = [result]
        return result

    def _argument(self, source: int | str) -> Tensor:
        tensor: Tensor = self.args[source] if isinstance(source, int) else self.kwargs[source]
        return tensor

    def read(self, operand: Operand) -> torch.Tensor:
        """Return the values that an input had when the call was made. Do not write to them."""
        return load(self.operands[operand.slot], operand.spec)

    def named_arguments(self) -> Arguments:
        """Return the caller's arguments, with each tensor as its operand and hints as ``None``."""
        parameters, operands = self.operation.parameters, iter(self.inputs)

        integers = bool(self.inputs) and not any(each.dtype.is_float for each in self.inputs)

        def name_tensors(name: str, value: Any) -> Any:
            if name in parameters.hints:
                return None
            if (
                integers
                and name in parameters.scalars
                and isinstance(value, float)
                and value.is_integer()
            ):
                return int(value)
            return map_tensors(value, Tensor, lambda _: next(operands))

        args = tuple(map(name_tensors, parameters.positional, self.args))
        kwargs = {name: name_tensors(name, value) for name, value in self.kwargs.items()}
        return args, parameters.respell(kwargs)

    def torch_arguments(self, read: Reader | None = None) -> Arguments:
        """Return the caller's own arguments, with torch tensors for ours."""
        own = self.operation.parameters.without_shared(*self.named_arguments())
        arguments: Arguments = map_tensors(own, Operand, read or self.read)
        return arguments

    def reference(self, read: Reader | None = None) -> list[torch.Tensor]:
        """Run the fallback in high precision, and return its results unrounded."""
        return self.compute_in_torch(self._run_reference, read)

    def _run_reference(self, read: Reader) -> list[torch.Tensor]:
        results = as_list(self.operation.reference.run(*self.torch_arguments(read)))
        found = [tuple(result.shape) for result in results]
        expected = self.result_shapes()
        if found != expected:
            raise RegistrationError(
                f"the fallback returned shapes {found}; the rule says {expected}"
            )
        for result, spec in zip(results, self.prepared.natural, strict=True):
            if result.is_floating_point() and not spec.dtype.is_float:
                raise RegistrationError(
                    f"the fallback returned floats; the rule says {spec.dtype.label}"
                )
        return results

    def store(self, results: Sequence[torch.Tensor]) -> list[Buffer]:
        """Round torch results to the outputs' dtypes and put them in place."""
        if self.shards == 1:
            return list(map(store, results, self.prepared.plan.outputs))
        return list(map(store_shards, map(torch.unbind, results), self.prepared.plan.outputs))
