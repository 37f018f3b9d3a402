"""A rule's signature, and the checks of a call's arguments against its annotations."""

import inspect
import numbers
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy
import torch

from ttnn_ops.core.errors import ArgumentTypeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.placement import EFFECTIVE, Placement
from ttnn_ops.registry.plan import Scalar, ScalarOperand

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Parameters:
    """The parameters of one function. Annotations are read on first use, to keep imports fast."""

    def __init__(self, function: Callable[..., Any], spellings: Mapping[str, str]) -> None:
        self._function = function
        #: Other keywords that TTNN takes for a parameter.
        self.spellings = spellings
        code = function.__code__
        self.positional = code.co_varnames[: code.co_argcount]

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self._function, eval_str=True)

    @cached_property
    def _keyword_set(self) -> dict[str, Any]:
        for parameter in self.signature.parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                return typing.get_type_hints(typing.get_args(parameter.annotation)[0])
        return {}

    @cached_property
    def annotations(self) -> dict[str, Any]:
        named = self.signature.parameters.values()
        return {p.name: p.annotation for p in named if p.kind != p.VAR_KEYWORD} | self._keyword_set

    @cached_property
    def hints(self) -> frozenset[str]:
        """Hardware hints: parameters annotated ``object``, which have no effect."""
        return frozenset(name for name, kind in self.annotations.items() if kind is object)

    @cached_property
    def shared(self) -> frozenset[str]:
        """The parameters that the library handles, and that fallbacks do not get."""
        named = self.annotations.keys() & Placement.__annotations__.keys()
        return self.hints | named | (self._keyword_set.keys() & EFFECTIVE)

    @cached_property
    def own(self) -> tuple[str, ...]:
        """The parameters that decide the op's values."""
        return tuple(
            name for name in self.annotations if name not in {*self.shared, *self.spellings}
        )

    @cached_property
    def scalars(self) -> frozenset[str]:
        """The parameters whose numbers reach the kernel at run time."""
        names = {name for name, kind in self.annotations.items() if Scalar in _options(kind)}
        return frozenset(names | {old for old, new in self.spellings.items() if new in names})

    def takes_tensors(self, name: str) -> bool:
        return _takes_tensors(self.annotations[name])

    def respell(self, kwargs: Mapping[str, Any]) -> dict[str, Any]:
        respelt = {self.spellings.get(name, name): value for name, value in kwargs.items()}
        if len(respelt) < len(kwargs):
            raise ArgumentTypeError(f"got two spellings of one argument in {', '.join(kwargs)}")
        return respelt

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Check a call's form and types, and return its arguments by name."""
        if unknown := [name for name in kwargs if name not in self.annotations]:
            known = ", ".join(name for name in self.annotations if name not in self.hints)
            raise ArgumentTypeError(f"unexpected keyword {unknown[0]!r}; the op takes {known}")
        try:
            self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise ArgumentTypeError(str(error)) from None
        given = dict(zip(self.positional, args, strict=False), **kwargs)
        for name, value in given.items():
            check_argument(name, value, self.annotations[name])
        return given

    def without_shared(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Arguments:
        """Return the caller's own arguments in the caller's form.

        Leading tensors become positional, so that ``torch.exp`` can take ``input_tensor=x``.
        """
        rest = {name: value for name, value in kwargs.items() if name not in self.shared}
        kept: list[Any] = []
        for index, name in enumerate(self.positional):
            in_line = len(kept) == index
            if index < len(args) and name not in self.shared:
                if in_line:
                    kept.append(args[index])
                else:
                    rest[name] = args[index]
            elif in_line and name in rest and self.takes_tensors(name):
                kept.append(rest.pop(name))
        return (*kept, *args[len(self.positional) :]), rest


def _options(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _takes_tensors(annotation: Any) -> bool:
    return annotation is Tensor or any(map(_takes_tensors, typing.get_args(annotation)))


def _matches(value: Any, annotation: Any) -> bool:
    kind = type(value)
    if kind is annotation or (type(annotation) is types.UnionType and kind in annotation.__args__):
        return True
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is object or annotation is Any:
        return True
    if annotation == Scalar:
        return isinstance(value, ScalarOperand | numbers.Real)
    if annotation is float:
        return isinstance(value, numbers.Real)
    if annotation is int:
        return isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if origin is Sequence:
        return isinstance(value, list | tuple) and all(_matches(v, arguments[0]) for v in value)
    if origin is tuple:
        sized = isinstance(value, tuple) and len(value) == len(arguments)
        return sized and all(map(_matches, value, arguments))
    if origin is typing.Literal:
        return value in arguments
    if origin in (typing.Union, types.UnionType):
        return any(_matches(value, option) for option in arguments)
    return isinstance(value, origin or annotation)


def check_argument(name: str, value: Any, annotation: Any) -> None:
    if _matches(value, annotation):
        return
    for option in _options(annotation):
        if typing.get_origin(option) is Sequence and isinstance(value, list | tuple):
            for index, item in enumerate(value):
                check_argument(f"{name}[{index}]", item, typing.get_args(option)[0])
    found = f"{name} is {_describe_value(value)}"
    if isinstance(value, torch.Tensor | numpy.ndarray) and Tensor in _options(annotation):
        raise ArgumentTypeError(f"{found}; {how_to_upload(name)}")
    raise ArgumentTypeError(f"{found}; expected {_describe_type(annotation)}")


def how_to_upload(name: str) -> str:
    return f"put it on a device with ttnn_ops.from_torch({name}, device=device)"


def _describe_value(value: Any) -> str:
    if isinstance(value, Tensor):
        return "a Tensor"
    if isinstance(value, torch.Tensor | numpy.ndarray):
        return "a torch tensor" if isinstance(value, torch.Tensor) else "a numpy array"
    text = repr(value)
    return text if len(text) <= 60 else f"a {type(value).__name__}"


def _describe_type(annotation: Any) -> str:
    if len(options := _options(annotation)) > 1:
        return " or ".join(map(_describe_type, options))
    if typing.get_origin(annotation) is Sequence:
        return f"a list of {_describe_type(typing.get_args(annotation)[0])}"
    if typing.get_origin(annotation) is typing.Literal:
        return " or ".join(map(repr, typing.get_args(annotation)))
    if annotation == Scalar:
        return "a number"
    return "None" if annotation is types.NoneType else str(annotation.__name__)
