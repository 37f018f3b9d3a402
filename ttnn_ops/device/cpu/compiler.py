"""From LLVM IR to the address of machine code, by way of the disk cache."""

import functools
import hashlib
import itertools
import threading
from collections.abc import Mapping
from typing import Any

import llvmlite.binding as llvm

from ttnn_ops.device.cpu import disk_cache
from ttnn_ops.device.cpu.target import Target

_LOCK = threading.Lock()
# Code stays loaded while its library is referenced.
_LIBRARIES: list[Any] = []
_NAMES = itertools.count()


@functools.cache
def _machine(target: Target) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, opt=2, reloc="pic", codemodel="small"
    )


@functools.cache
def _linker(target: Target) -> Any:
    _machine(target)
    return llvm.create_lljit_compiler(use_jit_link=True)


def emit_object(text: str, target: Target) -> bytes:
    """Compile IR to an object file for any target."""
    machine = _machine(target)
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = target.triple, str(machine.target_data)
        module.verify()
        # Kernels are vectorised and unrolled as written; doing it again only costs compile time.
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
        return bytes(machine.emit_object(module))


def load(text: str, symbol: str, target: Target, imports: Mapping[str, int] | None = None) -> int:
    """Return the address of a function in some IR. `imports` has the addresses that it calls."""
    key = hashlib.sha256(f"{llvm.llvm_version_info} {target}\n{text}".encode()).hexdigest()
    with _LOCK:
        machine_code = disk_cache.read(key)
        if machine_code is None:
            machine_code = emit_object(text, target)
            disk_cache.write(key, machine_code)
        builder = llvm.JITLibraryBuilder().add_object_img(machine_code).add_current_process()
        for name, address in (imports or {}).items():
            builder.import_symbol(name, address)
        library = builder.export_symbol(symbol).link(_linker(target), f"library{next(_NAMES)}")
        _LIBRARIES.append(library)
        return int(library[symbol])
