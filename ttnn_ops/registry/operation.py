"""Registered operations, and the ``@op`` decorator that declares one."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, overload

from ttnn_ops.core import program_cache
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.device import Backend
from ttnn_ops.core.errors import RegistrationError, TtnnError
from ttnn_ops.core.program_cache import ENTRIES
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry import intercept
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import INTERCEPTORS, Call
from ttnn_ops.registry.keys import PLAIN, Uncacheable, key_of
from ttnn_ops.registry.parameters import Parameters
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND, Prepared, build, plan_call
from ttnn_ops.registry.reference import Reference

P = ParamSpec("P")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_new = object.__new__
_KEYWORDS = object()


class Operation(Generic[P, Result]):
    """A function in the catalogue. On its own it is a transfer: it has no rule and no kernel."""

    def __init__(
        self,
        function: Callable[..., Any],
        name: str | None = None,
        family: str | None = None,
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.name = name or function.__name__
        self.family = family or function.__module__.rpartition(".")[2]
        self.parameters = Parameters(function, spellings or {})
        if self.name in OPERATIONS:
            raise RegistrationError(f"{self.name}: an op of this name is already registered")
        OPERATIONS[self.name] = self

    @property
    def python_fully_qualified_name(self) -> str:
        return f"ttnn.{self.name}"

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:
        try:
            result: Result = intercept.run(Call(self, args, kwargs))
        except TtnnError as error:
            raise error.within(self.name) from None
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.name,)

    def __repr__(self) -> str:
        return f"<op {self.name}>"


def _registered(name: str) -> Any:
    return OPERATIONS[name]


class Op(Operation[P, Result]):
    """An op: a rule, to which a fallback and kernels attach."""

    def __init__(
        self,
        rule: Callable[..., Any],
        accuracy: Accuracy = Accuracy.EXACT,
        on_host: bool = False,
        **naming: Any,
    ) -> None:
        super().__init__(rule, **naming)
        self.accuracy = accuracy
        self.on_host = on_host
        self.reference: Reference | None = None
        self.kernels: dict[str, Callable[..., None]] = {}

    @overload
    def fallback(self, function: Function, **checks: Callable[..., Any] | None) -> Function: ...

    @overload
    def fallback(self, **checks: Callable[..., Any] | None) -> Callable[[Function], Function]: ...

    def fallback(self, function: Any = None, **checks: Any) -> Any:
        """Attach the torch reference, with its `floor`, `quick_floor` or `verify`, if any."""
        if function is None:
            return functools.partial(self.fallback, **checks)
        self.reference = Reference(
            self.parameters, function, self.accuracy is not Accuracy.EXACT, **checks
        )
        return function

    def kernel(self, backend: str) -> Callable[[Function], Function]:
        """Attach a function that takes the plan and adds launches to a back end's program."""

        def attach(function: Function) -> Function:
            self.kernels[backend] = function
            program_cache.forget()
            return function

        return attach

    def kernel_for(self, backend: Backend) -> Callable[..., None] | None:
        shared = self.kernels.get(EVERY_BACKEND) if backend.has_primitives else None
        return self.kernels.get(backend.name, shared)

    @property
    def golden_function(self) -> Callable[..., Any] | None:
        return None if self.reference is None else self.reference.golden

    @golden_function.setter
    def golden_function(self, function: Callable[..., Any]) -> None:
        self.fallback(function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:
        # The hot path: each step here costs a tenth of a small op.
        parts: list[Any] = [self]
        operands: list[Any] = []
        parameters = self.parameters
        value: Any
        try:
            for value in args:
                if type(value) is Tensor:
                    parts.append(value.spec)
                    operands.append(value.cell[0])
                    continue
                name = parameters.positional[len(parts) - 1]
                if name in parameters.hints:
                    parts.append(None)
                elif type(value) in PLAIN and name not in parameters.scalars:
                    parts.append(value)
                else:
                    parts.append(key_of(value, name in parameters.scalars, operands))
            if kwargs:
                parts.append(_KEYWORDS)
                for name, value in kwargs.items():
                    if name in parameters.hints:
                        parts.append((name,))
                    elif type(value) is Tensor:
                        parts.append((name, value.spec))
                        operands.append(value.cell[0])
                    elif type(value) in PLAIN and name not in parameters.scalars:
                        parts.append((name, value))
                    else:
                        parts.append((name, key_of(value, name in parameters.scalars, operands)))
            key: Any = tuple(parts)
            prepared: Any = ENTRIES.get(key)
        except (Uncacheable, IndexError):
            key = prepared = None
        if prepared is None or None in operands:
            prepared, operands = self._prepare(key, len(operands), args, kwargs)
        executable = prepared.executable
        if executable is None or INTERCEPTORS:
            result: Any = intercept.run(OpCall(self, args, kwargs, prepared, operands))
            return result  # type: ignore[no-any-return]
        try:
            if prepared.simple is not None:
                result = _new(Tensor)
                result.spec, result.cell = prepared.simple, executable.run(operands)
            elif prepared.into is None:
                result = prepared.deliver(executable.run(operands), args, kwargs)[0]
            else:
                result = prepared.deliver(executable.run_in_place(operands), args, kwargs)[0]
        except TtnnError as error:
            raise error.within(self.name) from None
        return result  # type: ignore[no-any-return]

    def _prepare(
        self, key: Any, count: int, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Prepared, list[Any]]:
        prepared, operands = plan_call(self, args, kwargs)
        try:
            build(self, prepared)
        except TtnnError as error:
            raise error.within(self.name) from None
        # The counts differ if a tensor was passed as a hint, which the key takes for an operand.
        if key is not None and count == len(operands):
            program_cache.remember(key, prepared)
        return prepared, operands


class Declare(Protocol):
    @overload
    def __call__(self, rule: Callable[P, Plan[Any]], /) -> Op[P, Tensor]: ...

    @overload
    def __call__(self, rule: Callable[P, MultiPlan[Any]], /) -> Op[P, Sequence[Tensor]]: ...


@overload
def op(rule: Callable[P, Plan[Any]], /) -> Op[P, Tensor]: ...


@overload
def op(rule: Callable[P, MultiPlan[Any]], /) -> Op[P, Sequence[Tensor]]: ...


@overload
def op(
    *,
    accuracy: Accuracy = ...,
    name: str = ...,
    family: str = ...,
    spellings: Mapping[str, str] = ...,
    on_host: bool = ...,
) -> Declare: ...


def op(rule: Any = None, /, **options: Any) -> Any:
    """Declare an op. The function is its rule: it validates a call and returns its plan.

    Args:
        accuracy: The op's class of error budget; exact by default.
        name: The op's name, if it is not the function's.
        family: The op's family, if it is not the module's name.
        spellings: Other keywords for a parameter, each mapped to the parameter's name.
        on_host: Whether host tensors are taken too. They run the fallback and are not counted.
    """
    return functools.partial(Op, **options) if rule is None else Op(rule, **options)


def transfer(function: Callable[P, Result]) -> Operation[P, Result]:
    """Register a function that moves or frees tensors, and so has no rule, fallback or kernel."""
    return Operation(function, family="core")


class Shorthand(Operation[P, Result]):
    """A function that calls other operations. Interceptors see those calls and not this one."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:
        try:
            result: Result = self.function(*args, **kwargs)
        except TtnnError as error:
            raise error.within(self.name) from None
        return result


def shorthand(function: Callable[P, Result]) -> Operation[P, Result]:
    """Register a function of the core family that leaves its work to other operations."""
    return Shorthand(function, family="core")
