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
from ttnn_ops.registry.intercept import Call
from ttnn_ops.registry.keys import HINT, SCALAR, Uncacheable, call_key
from ttnn_ops.registry.parameters import Parameters
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND, Prepared, build, plan_call
from ttnn_ops.registry.reference import Reference

P = ParamSpec("P")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])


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

    @functools.cached_property
    def roles(self) -> dict[int | str, str]:
        """By keyword and by position, the parameters that are hints or run-time scalars."""
        parameters = self.parameters
        named = dict.fromkeys(parameters.scalars, SCALAR) | dict.fromkeys(parameters.hints, HINT)
        places = {i: named[name] for i, name in enumerate(parameters.positional) if name in named}
        return dict([*named.items(), *places.items()])

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:
        """Make any call. Once a device is open, compiled code takes the repeated ones first."""
        try:
            key, operands = call_key(self, args, kwargs)
        except Uncacheable:
            key, operands = None, []
        prepared: Prepared | None = ENTRIES.get(key)
        if prepared is None or None in operands:
            prepared, operands = self._prepare(key, args, kwargs)
        result: Result = intercept.run(OpCall(self, args, kwargs, prepared, operands))
        return result

    def _prepare(
        self, key: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Prepared, list[Any]]:
        prepared, operands = plan_call(self, args, kwargs)
        try:
            build(self, prepared)
        except TtnnError as error:
            raise error.within(self.name) from None
        if key is not None:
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
