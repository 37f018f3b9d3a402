"""The arithmetic of formulas, on float32, float64 and int64 vectors."""

from collections.abc import Callable, Sequence
from typing import Any

from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.value import F32, F64, I32, I64, U64, Value
from ttnn_ops.device.elementary import Elementary
from ttnn_ops.registry.reference import as_list


class CpuMath(Elementary):
    """The `Math` of formulas."""

    def __init__(self, k: KernelCode, precise: bool) -> None:
        self._k, self.precise = k, precise
        self.where, self.at_least, self.at_most = k.where, k.at_least, k.at_most
        self.fma = k.fma if k.target.has_fma else self._emulated_fma

    def _emulated_fma(self, *terms: Value | float) -> Value:
        values = self._k.unify(*terms)
        return self._k.fma(*(each.to(F64) for each in values)).to(values[0].type)

    def is_float(self, x: Value) -> bool:
        return x.type.kind == "float"

    def like(self, x: Value, value: Value | float) -> Value:
        return value.to(x.type) if isinstance(value, Value) else self._k.constant(value, x.type)

    def wide(self, x: Value) -> Value:
        return x.to(F64)

    def narrow(self, x: Value) -> Value:
        return x.to(F32)

    def bits(self, x: Value) -> Value:
        return x.bitcast(I64 if self.is_wide(x) else I32)

    def from_bits(self, bits: Value) -> Value:
        return bits.bitcast(F64 if self.is_wide(bits) else F32)

    def equal(self, a: Value, b: Value | float) -> Value:
        return a.equals(b)

    def is_nan(self, x: Value) -> Value:
        return x.is_nan()

    def rarely(self, condition: Value, rare: Callable[[], Any], usual: Any) -> Any:
        results = [self._k.variable(each) for each in as_list(usual)]
        with self._k.when(self._k.any_lane(condition)):
            for result, value in zip(results, as_list(rare()), strict=True):
                result.value = self.where(condition, value, result.value)
        values = tuple(result.value for result in results)
        return values if isinstance(usual, tuple) else values[0]

    def iterate(
        self, step: Callable[..., Sequence[Value]], counter: Value, *others: Value
    ) -> Sequence[Value]:
        state = [self._k.variable(each) for each in (counter, *others)]
        with self._k.while_any(lambda: state[0].value.differs(0)):
            before = [each.value for each in state]
            for variable, old, new in zip(state, before, step(*before), strict=True):
                variable.value = self.where(before[0].differs(0), new, old)
        return [each.value for each in state]

    def quotient(self, a: Value, b: Value) -> Value:
        return self._k.emit(a.type, f"sdiv {a}, {b.name}")

    def unsigned_divmod(self, a: Value, b: Value) -> tuple[Value, Value]:
        whole = (a.to(U64) // b.to(U64)).to(I64)
        return whole, a - whole * b

    def floor(self, x: Value) -> Value:
        return self._k.intrinsic("floor", x)

    def trunc(self, x: Value) -> Value:
        return self._k.intrinsic("trunc", x)

    def nearest(self, x: Value) -> Value:
        return self._k.intrinsic("rint", x)

    def sqrt(self, x: Value) -> Value:
        return self._k.intrinsic("sqrt", x)

    def copysign(self, size: Value, sign: Value) -> Value:
        return self._k.intrinsic("copysign", size, sign)

    def is_wide(self, x: Value) -> bool:
        return x.type.bits == 64

    def low_word(self, x: Value) -> Value:
        return x.to(I32)

    def scale(self, x: Value, exponent: Value) -> Value:
        direct = self._k.target.scale(x, exponent)
        scaled: Value = super().scale(x, exponent) if direct is None else direct
        return scaled
