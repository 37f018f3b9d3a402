"""Instruction sets. Everything that depends on one is chosen here; all other code is portable."""

import functools
import os
from dataclasses import dataclass

import llvmlite.binding as llvm

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.device.cpu.value import I32, U16, U32, Type, Value

FEATURES_VARIABLE = "TTNN_OPS_CPU_FEATURES"
_X86_LEVELS = {
    "avx512": ("x86-64-v4", {"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512cd"}),
    "avx2": ("x86-64-v3", {"avx2", "fma", "bmi", "bmi2", "f16c", "lzcnt", "movbe"}),
    "baseline": ("x86-64", set()),
}


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str
    #: float32 elements in a vector register.
    lanes: int
    registers: int
    has_bfloat16: bool = False

    @property
    def has_masks(self) -> bool:
        """Whether loads and stores of every element size can be masked."""
        return self.lanes == 16

    @property
    def has_fma(self) -> bool:
        return self.lanes > 4 or not self.triple.startswith("x86_64")

    def scale(self, x: Value, exponent: Value) -> Value | None:
        """Return ``x * 2**exponent`` for a whole float exponent, if one instruction does that."""
        if self.lanes == 16 and x.type.lanes % 16 == 0:
            code = x.code
            extra = code.constant(0xFFFF, U16), code.constant(4, I32)
            pairs = zip(x.parts(16), exponent.parts(16), strict=True)
            name = "llvm.x86.avx512.mask.scalef.ps.512"
            return Value.join([code.call(name, a.type, a, b, a, *extra) for a, b in pairs])
        return None

    def to_bfloat16(self, x: Value, exact: bool) -> Value:
        """Round to nearest even. Unless `exact`, denormals may become zero."""
        if self.has_bfloat16 and not exact and x.type.lanes in (16, 32):
            name = "cvtneps2bf16" if x.type.lanes == 16 else "cvtne2ps2bf16"
            kind = Type("bfloat", 16, x.type.lanes)
            rounded = x.code.call(f"llvm.x86.avx512bf16.{name}.512", kind, *x.parts(16)[::-1])
            return rounded.bitcast(U16)
        bits = x.bitcast(U32)
        rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
        return x.code.where(x.is_nan(), 0x7FC0, rounded).to(U16)

    def dot_pairs(self, total: Value, a: Value, b: Value) -> Value:
        """Add the products of the two bfloat16 halves of each lane. Needs `has_bfloat16`."""
        halves = (each.reinterpret(Type("bfloat", 16, 32)) for each in (a, b))
        return total.code.call("llvm.x86.avx512bf16.dpbf16ps.512", total.type, total, *halves)


ARM64 = Target("aarch64-unknown-linux-gnu", "generic", "+neon", lanes=4, registers=32)


@functools.cache
def host_target() -> Target:
    """Return this machine's instruction set, capped by ``TTNN_OPS_CPU_FEATURES``."""
    cap = os.environ.get(FEATURES_VARIABLE) or "native"
    levels = ["native", *_X86_LEVELS]
    if cap not in levels:
        raise ArgumentError(f"{FEATURES_VARIABLE} is {cap!r}; expected {', '.join(levels)}")
    triple = llvm.get_process_triple()
    if not triple.startswith("x86_64"):
        return Target(triple, ARM64.cpu, ARM64.features, ARM64.lanes, ARM64.registers)
    features = llvm.get_host_cpu_features()
    allowed = levels[max(1, levels.index(cap)) :]
    level = next(name for name in allowed if all(map(features.get, _X86_LEVELS[name][1])))
    lanes, registers = {"avx512": (16, 32), "avx2": (8, 16), "baseline": (4, 16)}[level]
    if cap != "native":
        return Target(triple, _X86_LEVELS[level][0], "", lanes, registers)
    has_bfloat16 = level == "avx512" and bool(features.get("avx512bf16"))
    return Target(
        triple, llvm.get_host_cpu_name(), features.flatten(), lanes, registers, has_bfloat16
    )
