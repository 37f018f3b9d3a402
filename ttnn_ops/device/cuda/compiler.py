"""From a kernel's source to machine code, through Triton."""

import functools
import hashlib
import linecache
from collections.abc import Callable
from typing import Any

from ttnn_ops.device.cuda.kernel import ALIGNMENT, Kernel

#: The most kernels that stay loaded when no program uses them. Triton also caches them on disk.
CACHED_KERNELS = 4096
_WARP_SIZE = 32


def define(name: str, parameters: str, body: str) -> Any:
    """Return a Triton function. Triton reads its source back through `linecache`."""
    import triton
    import triton.language as tl

    text = f"def {name}({parameters}):\n{body}\n"
    path = f"<ttnn_ops {name} {hashlib.sha256(text.encode()).hexdigest()[:16]}>"
    namespace: dict[str, Any] = {"tl": tl, "__name__": __name__}
    exec(compile(text, path, "exec"), namespace)
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
    return triton.jit(namespace[name])


def compile_kernel(kernel: Kernel, capability: int) -> Any:
    """Compile for a compute capability such as 90. This needs no GPU."""
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    parameters = [each.passed for each in kernel.parameters]
    signature = {
        f"a{index}": "*" * each.is_pointer + _abbreviated(each.kind)
        for index, each in enumerate(parameters)
    }
    hints = {
        (index,): [["tt.divisibility", ALIGNMENT]]
        for index, each in enumerate(parameters)
        if each.aligned
    }
    function = define(kernel.name, ", ".join(signature), kernel.text)
    # Formulas say where they want a fused multiply-add, and some depend on denormals.
    options = {"enable_fp_fusion": False, "enable_reflect_ftz": False}
    return triton.compile(
        ASTSource(function, signature, attrs=hints),
        GPUTarget("cuda", capability, _WARP_SIZE),
        options | {"num_warps": kernel.warps, "num_stages": kernel.stages},
    )


def _abbreviated(kind: str) -> str:
    for word, short in (("bfloat", "bf"), ("float", "fp"), ("uint", "u"), ("int", "i")):
        kind = kind.replace(word, short)
    return kind


@functools.lru_cache(CACHED_KERNELS)
def interpreted(kernel: Kernel) -> Callable[[int, list[Any]], None]:
    """Return a function that runs a kernel in Triton's interpreter, on this process's memory."""
    import numpy
    import torch

    # The interpreter would guess each argument's type from its value, so they travel as words.
    prologue, parameters = [], [each.passed for each in kernel.parameters]
    for index, each in enumerate(parameters):
        cast = (
            f"tl.pointer_type(tl.{each.kind})" if each.is_pointer else f"tl.{each.kind}, None, True"
        )
        prologue.append(f"    a{index} = tl.load(words + {index}).to({cast})\n")
    function = define(kernel.name, "words", "".join(prologue) + kernel.text)

    def run(tasks: int, arguments: list[Any]) -> None:
        words = [numpy.float64(a).view("int64") if type(a) is float else a for a in arguments]
        with numpy.errstate(all="ignore"):
            function[(tasks,)](torch.from_numpy(numpy.array(words, "int64")))

    return run
