"""Where kernels run: on a GPU, or in Triton's interpreter on the host's memory."""

import contextlib
import functools
import importlib.util
from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer, check_fits_memory
from ttnn_ops.core.errors import AllocationError, ArgumentError
from ttnn_ops.device.cuda import compiler
from ttnn_ops.device.cuda.kernel import Kernel

#: Starts a kernel, given the number of tasks and the arguments. Pointers are addresses.
Launcher = Callable[[int, list[Any]], None]
_LEAST_CAPABILITY = (8, 0)


class CudaBuffer(Buffer):
    __slots__ = ("address", "memory")

    def __init__(self, memory: torch.Tensor) -> None:
        self.memory, self.address = memory, memory.data_ptr()

    def read(self, nbytes: int) -> torch.Tensor:
        return self.memory[:nbytes].cpu()


class Interpreter:
    """Stands in for a GPU while ``TRITON_INTERPRET`` is set. Any id names a logical device."""

    interpreted = True
    place = torch.device("cpu")

    def allocate(self, nbytes: int) -> CudaBuffer:
        check_fits_memory(nbytes)
        return CudaBuffer(torch.empty(nbytes, dtype=torch.uint8))

    def load(self, kernel: Kernel) -> Launcher:
        return compiler.interpreted(kernel)

    def current(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def record(self, start: Callable[[], None]) -> Callable[[], None]:
        return start

    def synchronize(self) -> None:
        """Do nothing: a kernel has finished when its launch returns."""


class Gpu:
    """One GPU. Memory comes from torch's allocator, and work goes to torch's current stream."""

    interpreted = False

    def __init__(self, index: int) -> None:
        self.place = torch.device("cuda", index)
        self.load = functools.lru_cache(compiler.CACHED_KERNELS)(self._load)

    def allocate(self, nbytes: int) -> CudaBuffer:
        try:
            return CudaBuffer(torch.empty(nbytes, dtype=torch.uint8, device=self.place))
        except torch.OutOfMemoryError as error:
            raise AllocationError(f"cannot allocate {nbytes:,} bytes on {self.place}") from error

    def _load(self, kernel: Kernel) -> Launcher:
        from triton.runtime import driver

        major, minor = torch.cuda.get_device_capability(self.place)
        compiled = compiler.compile_kernel(kernel, 10 * major + minor)
        with self.current():
            # Reading this property loads the code into the current device.
            start = compiled.run
        stream_of, index = driver.active.get_current_stream, self.place.index

        def launch(tasks: int, arguments: list[Any]) -> None:
            # The three that are None: metadata for launch hooks, and the hooks.
            function, metadata = compiled.function, compiled.packed_metadata
            start(tasks, 1, 1, stream_of(index), function, metadata, None, None, None, *arguments)

        return launch

    def current(self) -> contextlib.AbstractContextManager[Any]:
        """Make this the GPU that launches go to, for a ``with`` block."""
        return torch.cuda.device(self.place.index)

    def record(self, start: Callable[[], None]) -> Callable[[], None]:
        """Return a function that repeats the launches of `start`, as one CUDA graph."""
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(self.place)
        with self.current(), torch.cuda.graph(graph, None, stream, "thread_local"):
            start()
        return graph.replay

    def synchronize(self) -> None:
        torch.cuda.synchronize(self.place)


Hardware = Gpu | Interpreter


@functools.cache
def hardware(device_id: int) -> Hardware:
    """Return what a device id names, or say why there is no such thing."""
    refusal = "open_device: backend is 'cuda', but"
    if importlib.util.find_spec("triton") is None:
        raise ArgumentError(f"{refusal} Triton is not installed; run pip install 'ttnn_ops[cuda]'")
    from triton import knobs

    if knobs.runtime.interpret:
        return Interpreter()
    if torch.version.cuda is None or not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise ArgumentError(
            f"{refusal} torch {torch.__version__} {cause}; "
            "to run the kernels on the CPU, slowly, set TRITON_INTERPRET=1"
        )
    if device_id >= (count := torch.cuda.device_count()):
        raise ArgumentError(f"open_device: device_id is {device_id}; expected 0 to {count - 1}")
    if (found := torch.cuda.get_device_capability(device_id)) < _LEAST_CAPABILITY:
        raise ArgumentError(
            f"{refusal} GPU {device_id} has compute capability {found[0]}.{found[1]}; "
            "expected 8.0 or more"
        )
    return Gpu(device_id)
