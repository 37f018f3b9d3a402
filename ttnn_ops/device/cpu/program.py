"""A CPU program: launch records, and the buffers that it derives from its operands."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu import blocks, pointwise
from ttnn_ops.device.cpu.array import working_type
from ttnn_ops.device.cpu.kernel import Kernel, KernelCode, kernel
from ttnn_ops.device.cpu.launch import Launch
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.program import Program
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression, leaves_of
from ttnn_ops.registry.plan import Operand

CPU = "cpu"

#: Makes the error for a program's non-zero status, given what its slots hold.
Explain = Callable[[int, list[Any]], Exception]
#: Adds the launches that compute a program's output from its only operand.
Fill = Callable[["CpuProgram", Tensor], None]


class Derivation(NamedTuple):
    #: The operand's slot.
    source: int
    key: str
    program: "CpuProgram"
    #: Gives the operand back from the result, if that holds all of it.
    inverse: "CpuProgram | None"


@kernel
def _constant(k: KernelCode, dtype: DataType) -> None:
    target = k.array("target", dtype)
    target.raw[0] = target.rounded(k.scalar("value", working_type(dtype)), exact=True)


class CpuProgram(Program):
    def __init__(self, operand_count: int, outputs: Sequence[TensorSpec], target: Target) -> None:
        super().__init__(operand_count, outputs)
        self.target = target
        self.launches: list[Launch] = []
        self.derivations: dict[int, Derivation] = {}
        self.explain: Explain | None = None
        #: Whether a program that can fail does so before it changes what it overwrites.
        self.checks_first = False
        #: The operand that the output starts as, and the launches that copy it.
        self.seed: tuple[int, list[Launch]] | None = None
        #: For each launch that writes an element only after reading it, the slots that it reads so.
        self._in_step: dict[Launch, set[int]] = {}

    def add(self, launch: Launch) -> None:
        if launch.tasks:
            self.launches.append(launch)

    def launch(self, kernel: Kernel, tasks: int, work: int, **arguments: Any) -> None:
        self.add(Launch(kernel, tasks, work, arguments))

    def map_views(self, target: View, expression: Expression) -> None:
        launch = pointwise.launch(target, expression)
        views = [leaf for leaf in leaves_of(expression) if isinstance(leaf, View)]
        apart = {view.slot for view in views if view != replace(target, slot=view.slot)}
        self._in_step[launch] = {view.slot for view in views} - apart
        self.add(launch)

    def overwrite(self, tensor: Tensor) -> View:
        before = len(self.launches)
        target = super().overwrite(tensor)
        self.seed = self.stored(tensor).slot, self.launches[before:]
        return target

    def in_place_of(self, slot: int) -> list[Launch] | None:
        """Return the launches that give the result in an operand's own memory, if any can."""
        if (self.explain and not self.checks_first) or self.derivations or len(self.outputs) > 1:
            return None
        seeded, copies = self.seed or (slot, [])
        launches = [launch for launch in self.launches if launch not in copies]
        written = False
        for launch in launches:
            writes = self.operand_count in launch.slots
            in_step = slot in self._in_step.get(launch, ())
            if slot in launch.slots and (written or (writes and not in_step)):
                return None
            written |= writes
        # A line that has just been read is in the cache, so to bypass that gains nothing.
        cached = {"streams": False} if any(slot in each.slots for each in launches) else {}
        launches = [replace(each, arguments=each.arguments | cached) for each in launches]
        return launches if seeded == slot else None

    def pack(self, target: View, source: View) -> None:
        self.add(blocks.launch(source, target))

    def unpack(self, target: View, source: View) -> None:
        self.add(blocks.launch(source, target))

    def constant(self, value: float, dtype: DataType) -> View:
        target = self.scratch((), dtype)
        self.launch(_constant(dtype), 1, 1, target=target, value=value)
        return target

    def derive(
        self,
        tensor: Tensor,
        key: Hashable,
        spec: TensorSpec,
        fill: Fill,
        restore: Fill | None = None,
    ) -> View:
        """Return a buffer that `fill` computes from a tensor once, for all calls that use it.

        With a way to `restore` the tensor from it, the tensor's own memory may be freed.
        """
        view = self.scratch(spec.shape, spec.dtype)
        self.derivations[view.slot] = Derivation(
            self.stored(tensor).slot,
            repr((key, tuple(tensor.shape)[-2:])),
            self._conversion(tensor.spec, spec, fill),
            restore and self._conversion(spec, tensor.spec, restore),
        )
        return view

    def _conversion(self, source: TensorSpec, result: TensorSpec, fill: Fill) -> "CpuProgram":
        inner = CpuProgram(1, [result], self.target)
        fill(inner, Operand(source, "source", 0, 0))
        inner.finish()
        return inner
