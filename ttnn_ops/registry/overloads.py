"""Ops with overloads that one signature cannot express."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from ttnn_ops.core.errors import TtnnError
from ttnn_ops.registry.operation import Declare, Op
from ttnn_ops.registry.parameters import Arguments

P = ParamSpec("P")
Result = TypeVar("Result")

#: Takes a call's positional and keyword arguments, and returns them in the rule's form.
Translate = Callable[[tuple[Any, ...], dict[str, Any]], Arguments]


class OverloadedOp(Op[P, Result]):
    """An op that translates each call before dispatching it."""

    def __init__(self, rule: Callable[..., Any], translate: Translate, **options: Any) -> None:
        super().__init__(rule, **options)
        self._translate = translate

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:
        try:
            translated: Any = self._translate(args, kwargs)
        except TtnnError as error:
            raise error.within(self.name) from None
        return super().__call__(*translated[0], **translated[1])


def overloaded(translate: Translate, **options: Any) -> Declare:
    """Declare an op as ``op`` does, with a function that translates its other overloads."""
    return cast(Declare, functools.partial(OverloadedOp, translate=translate, **options))
