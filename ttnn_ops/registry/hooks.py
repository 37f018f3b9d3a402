"""TTNN's hooks around each top-level operation."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from ttnn_ops.registry.intercept import Call, intercepting


def register_pre_operation_hook(hook: Callable[..., object]) -> AbstractContextManager[None]:
    """Within a ``with`` block, call ``hook(operation, args, kwargs)`` before each operation."""

    def before(call: Call, proceed: Callable[[], Any]) -> Any:
        hook(call.operation, call.args, call.kwargs)
        return proceed()

    return intercepting(before)


def register_post_operation_hook(hook: Callable[..., object]) -> AbstractContextManager[None]:
    """Within a ``with`` block, call ``hook(operation, args, kwargs, output)`` after each one."""

    def after(call: Call, proceed: Callable[[], Any]) -> Any:
        output = proceed()
        hook(call.operation, call.args, call.kwargs, output)
        return output

    return intercepting(after)
