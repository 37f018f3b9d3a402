"""The arithmetic of formulas, as Triton source."""

from collections.abc import Callable, Sequence
from typing import Any

from ttnn_ops.device.cuda.code import Code, common_shape
from ttnn_ops.device.cuda.value import F32, F64, I32, I64, U64, Term, Value
from ttnn_ops.device.elementary import Elementary
from ttnn_ops.registry.reference import as_list


class CudaMath(Elementary):
    """The `Math` of formulas."""

    def __init__(self, k: Code, precise: bool) -> None:
        self._k, self.precise = k, precise
        self.where, self.at_least, self.at_most, self.fma = k.where, k.at_least, k.at_most, k.fma

    def is_float(self, x: Value) -> bool:
        return x.is_float

    def is_wide(self, x: Value) -> bool:
        return x.kind.endswith("64")

    def like(self, x: Value, value: Term) -> Term:
        return value.to(x.kind) if isinstance(value, Value) else self._k.constant(value, x.kind)

    def wide(self, x: Value) -> Term:
        return x.to(F64)

    def narrow(self, x: Value) -> Term:
        return x.to(F32)

    def low_word(self, x: Value) -> Term:
        return x.to(I32)

    def bits(self, x: Value) -> Term:
        return x.bitcast(I64 if self.is_wide(x) else I32)

    def from_bits(self, bits: Value) -> Term:
        return bits.bitcast(F64 if self.is_wide(bits) else F32)

    def equal(self, a: Value, b: Term) -> Term:
        return a.equals(b)

    def is_nan(self, x: Value) -> Term:
        return x.is_nan()

    def rarely(self, condition: Value, rare: Callable[[], Any], usual: Any) -> Any:
        shape = common_shape(condition, *as_list(usual))
        results = [self._k.variable(each.spread(shape)) for each in as_list(usual)]
        with self._k.when(self._k.anywhere(condition)):
            for result, value in zip(results, as_list(rare()), strict=True):
                result.value = self.where(condition, value, result.value)
        values = tuple(result.value for result in results)
        return values if isinstance(usual, tuple) else values[0]

    def iterate(
        self, step: Callable[..., Sequence[Value]], counter: Value, *others: Value
    ) -> Sequence[Term]:
        shape = common_shape(counter, *others)
        state = [self._k.variable(each.spread(shape)) for each in (counter, *others)]
        with self._k.while_any(lambda: state[0].value.differs(0)):
            before = [each.value for each in state]
            for variable, old, new in zip(state, before, step(*before), strict=True):
                variable.value = self.where(before[0].differs(0), new, old)
        return [each.value for each in state]

    def quotient(self, a: Value, b: Value) -> Term:
        return a // b

    def unsigned_divmod(self, a: Value, b: Value) -> tuple[Term, Term]:
        whole = (a.bitcast(U64) // b.bitcast(U64)).bitcast(I64)
        return whole, a - whole * b

    def floor(self, x: Value) -> Term:
        return self._k.apply(x.kind, "tl.floor({})", x)

    def trunc(self, x: Value) -> Term:
        return self.copysign(self.floor(abs(x)), x)

    def nearest(self, x: Value) -> Term:
        # From this size on every float is whole, so adding it rounds.
        whole = 2.0 ** (52 if self.is_wide(x) else 23)
        return self.where(abs(x) < whole, self.copysign(abs(x) + whole - whole, x), x)

    def sqrt(self, x: Value) -> Term:
        return self._k.sqrt(x)

    def copysign(self, size: Value, sign: Value) -> Term:
        top = 2 ** (63 if self.is_wide(size) else 31)
        return self.from_bits((self.bits(size) & (top - 1)) | (self.bits(sign) & -top))
