"""Running calls through interceptors: the debug decorator, candidates and hooks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass(eq=False)
class Call:
    """One call of a registered operation."""

    operation: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def execute(self) -> Any:
        return self.operation.function(*self.args, **self.kwargs)


#: Gets a call and a function that carries it out, and returns the call's result.
Interceptor = Callable[[Call, Callable[[], Any]], Any]

#: Outermost first. They see the top-level calls of every thread.
INTERCEPTORS: list[Interceptor] = []


class _Nesting(threading.local):
    inside = False


_NESTING = _Nesting()


def inside_call() -> bool:
    """Whether this thread is carrying out an intercepted call."""
    return _NESTING.inside


@contextmanager
def intercepting(interceptor: Interceptor) -> Iterator[None]:
    INTERCEPTORS.append(interceptor)
    try:
        yield
    finally:
        INTERCEPTORS.remove(interceptor)


def run(call: Call) -> Any:
    """Carry out a call, through the interceptors unless another call is making it."""
    if not INTERCEPTORS or _NESTING.inside:
        return call.execute()
    proceed: Callable[[], Any] = call.execute
    for interceptor in INTERCEPTORS[::-1]:
        proceed = partial(interceptor, call, proceed)
    _NESTING.inside = True
    try:
        return proceed()
    finally:
        _NESTING.inside = False
