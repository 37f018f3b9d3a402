"""Devices, and what a back end must provide for one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

import torch

from ttnn_ops.core import formats, program_cache
from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.cores import CoreCoord, CoreGrid
from ttnn_ops.core.errors import ArgumentError, not_implemented
from ttnn_ops.core.hardware import ARCH, CORE_GRID, DRAM_GRID, Arch
from ttnn_ops.core.mesh import MeshCoordinateRange, MeshShape, as_grid, shard_index, window

if TYPE_CHECKING:
    from ttnn_ops.core.spec import TensorSpec


class Executable(ABC):
    """A compiled program. Its operands are the call's buffers and run-time scalars, in order."""

    #: The slot of the operand that is the result, if the program does nothing else.
    lent: int | None = None

    @abstractmethod
    def run(self, operands: list[Any]) -> list[Buffer]:
        """Return the output buffers. The list of operands may be changed."""

    def run_in_place(self, operands: list[Any]) -> list[Buffer]:
        """Run a plan with an ``into``. The caller drops that operand's buffer afterwards."""
        return self.run(operands)

    def run_guarded(self, operands: list[Any], faults: list[str]) -> list[Buffer]:
        """Run on poisoned outputs between guard bytes; add any damaged guard to `faults`."""
        return self.run(operands)


class Backend(ABC):
    """Memory and a compiler for one kind of hardware."""

    name: str
    #: Whether its programs have the primitives of ``device.program.Program``, and so run the
    #: kernels that back ends share.
    has_primitives = False
    #: Whether each of its devices can use the buffers and executables of the others.
    has_one_memory = False

    @abstractmethod
    def upload(self, stored: torch.Tensor, spec: TensorSpec) -> Buffer:
        """Copy a tensor's stored bytes (flat uint8, on the CPU) into a new buffer."""

    def store(self, values: torch.Tensor, spec: TensorSpec) -> Buffer:
        """Round a CPU tensor's values to the spec's dtype, into a new buffer."""
        return self.upload(formats.encode(values, spec.dtype), spec)

    def fetch(self, buffer: Buffer, spec: TensorSpec) -> torch.Tensor | None:
        """Return a new CPU tensor of a buffer's values, if that beats decoding and copying."""
        return None

    @abstractmethod
    def build(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> Executable:
        """Call ``kernel(plan, program)`` on an empty program and compile what it adds."""

    def check_kernel(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> None:
        """Raise ``Decline`` if `build` would. This must work where the hardware is missing."""
        self.build(kernel, plan, operand_count)

    def check_device(self, device_id: int) -> None:  # noqa: B027
        """Raise an error that says why a device cannot be opened, if it cannot."""

    def synchronize(self, device_id: int) -> None:  # noqa: B027
        """Wait until a device has finished the work that it was given."""

    def build_graph(self, graph: Any) -> Executable:
        """Compile a ``registry.graph.Graph``. By default its nodes run in turn."""
        executable: Executable = graph.in_turn(self)
        return executable

    def release_cached_memory(self) -> None:  # noqa: B027
        """Give memory that no tensor uses back to the system."""


class Device:
    """A handle from ``open_device``. Closing one handle leaves other handles open."""

    def __init__(self, device_id: int, backend: Backend) -> None:
        self._id = device_id
        self.backend = backend
        self.is_open = True
        #: The traces that have not been released, by their id.
        self.traces: dict[int, Any] = {}
        #: The mesh that this handle is a member or a `part` of.
        self.mesh: Device | None = None
        #: By shape, the meshes that ``mesh_within`` has made. They are closed with this handle.
        self.meshes_within: dict[MeshShape, Device] = {}

    def id(self) -> int:
        return self._id

    def same_hardware(self, other: Device) -> bool:
        return self.backend is other.backend and self._id == other._id

    @property
    def memory(self) -> Hashable:
        """Equal for devices that can use each other's buffers."""
        return self.backend if self.backend.has_one_memory else (self.backend, self._id)

    def arch(self) -> Arch:
        return ARCH

    @property
    def core_grid(self) -> CoreGrid:
        return CORE_GRID

    def compute_with_storage_grid_size(self) -> CoreCoord:
        return CoreCoord(CORE_GRID)

    def dram_grid_size(self) -> CoreCoord:
        return DRAM_GRID

    def worker_core_from_logical_core(self, logical_core: CoreCoord) -> CoreCoord:
        return logical_core

    logical_core_from_worker_core = dram_core_from_logical_core = worker_core_from_logical_core

    def sfpu_eps(self) -> float:
        return torch.finfo(torch.float32).eps

    def sfpu_inf(self) -> float:
        return torch.inf

    def sfpu_nan(self) -> float:
        return torch.nan

    @property
    def shape(self) -> MeshShape:
        return MeshShape(1, 1)

    @property
    def members(self) -> Sequence[Device]:
        """The devices of this mesh, in row-major order. A single device is a mesh of one."""
        return (self,)

    def part(self, shape: MeshShape) -> Device:
        """Return the devices that a mapper for fewer than all of them fills."""
        return self

    def and_wholes(self) -> list[Device]:
        """Return this handle, and the meshes that it belongs to."""
        return [self, *(self.mesh.and_wholes() if self.mesh else ())]

    def shard_name(self, shard: int) -> str:
        return f"shard {divmod(shard, self.shape[1])}"

    def create_submesh(
        self, submesh_shape: Sequence[int], offset: Sequence[int] | None = None
    ) -> Device:
        window("create_submesh", as_grid(submesh_shape), offset, self.shape)
        return self

    def create_submeshes(self, submesh_shape: Sequence[int]) -> list[Device]:
        """Divide the mesh into equal blocks, in row-major order."""
        (rows, columns), (height, width) = self.shape, as_grid(submesh_shape)
        if rows % height or columns % width:
            raise ArgumentError(f"create_submeshes: {(height, width)} does not divide {self.shape}")
        blocks = MeshCoordinateRange((rows // height, columns // width))
        return [self.create_submesh(submesh_shape, (r * height, c * width)) for r, c in blocks]

    def get_submeshes(self) -> list[Device]:
        return []

    def reshape(self, new_shape: Sequence[int]) -> None:
        if as_grid(new_shape).mesh_size() != self.shape.mesh_size():
            raise ArgumentError(f"reshape: a {self.shape} mesh cannot become {tuple(new_shape)}")

    def get_device_id(self, coordinate: Sequence[int] = (0, 0)) -> int:
        return self.get_device_ids()[shard_index(coordinate, self.shape)]

    def create_sub_device_manager(self, sub_devices: object, local_l1_size: object) -> object:
        """Return a handle for a division of the cores, which is a hardware hint."""
        return object()

    def _take_hint(self, *hints: object, **named_hints: object) -> None:
        """Do nothing: this setting matters only to hardware."""

    load_sub_device_manager = clear_loaded_sub_device_manager = _take_hint
    remove_sub_device_manager = quiesce_devices = _take_hint
    set_sub_device_stall_group = reset_sub_device_stall_group = _take_hint
    set_program_cache_misses_allowed = disable_program_cache = _take_hint

    def get_num_devices(self) -> int:
        return len(self.members)

    def get_device_ids(self) -> list[int]:
        return [member.id() for member in self.members]

    def disable_and_clear_program_cache(self) -> None:
        """Clear the program cache, which stays on."""
        self.clear_program_cache()

    def enable_program_cache(self) -> None:
        """Do nothing: the program cache is always on."""

    def num_program_cache_entries(self) -> int:
        return len(program_cache.keys_of(self))

    def clear_program_cache(self) -> None:
        program_cache.forget(self)

    def release_cached_memory(self) -> None:
        """Give memory that no tensor uses back to the system."""
        self.backend.release_cached_memory()

    def close(self) -> None:
        self.is_open = False
        while self.meshes_within:
            self.meshes_within.popitem()[1].close()
        while self.traces:
            self.traces.popitem()[1].stop()
        self.clear_program_cache()
        self.release_cached_memory()

    def __deepcopy__(self, memo: object) -> Device:
        """Return this handle: settings that are copied still mean the same device."""
        return self

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise not_implemented("'Device' object", name)

    def __repr__(self) -> str:
        return f"Device({self.backend.name}:{self._id}{'' if self.is_open else ', closed'})"
