"""Where in the user's code the library was called."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import NamedTuple

import torch

TORCH_PACKAGE = os.path.dirname(torch.__file__) + os.sep
_LIBRARIES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, TORCH_PACKAGE)


class Origin(NamedTuple):
    """The part of a compiled PyTorch model that calls come from, which the stack does not show."""

    module: str
    stack: tuple[str, ...]


_ORIGIN: ContextVar[Origin | None] = ContextVar("origin", default=None)
current_origin = _ORIGIN.get


@contextmanager
def originating(origin: Origin) -> Iterator[None]:
    token = _ORIGIN.set(origin)
    try:
        yield
    finally:
        _ORIGIN.reset(token)


def user_module() -> str:
    """Return the name of the PyTorch module that is making a call, if one is."""
    origin = current_origin()
    return origin.module if origin else ""


def user_frame(skip: int = 0) -> tuple[FrameType, int]:
    """Return the innermost frame outside us and torch, and its ``stacklevel`` for our caller."""
    frame, level = sys._getframe(1 + skip), 1 + skip
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_LIBRARIES):
        frame, level = frame.f_back, level + 1
    return frame, level


def user_stack(depth: int = 4) -> tuple[str, ...]:
    """Return ``file:line`` of the user's call, then of its callers in the same folder."""
    if (origin := current_origin()) and origin.stack:
        return origin.stack[:depth]
    frame: FrameType | None = user_frame()[0]
    assert frame is not None
    folder, stack = os.path.dirname(frame.f_code.co_filename), list[str]()
    while frame and len(stack) < depth and os.path.dirname(frame.f_code.co_filename) == folder:
        stack.append(sys.intern(f"{frame.f_code.co_filename}:{frame.f_lineno}"))
        frame = frame.f_back
    return tuple(stack)


def short_location(location: str, module: str = "") -> str:
    """Drop the current folder from the front of a location. A module's name takes its place."""
    location = location.removeprefix(os.getcwd() + os.sep)
    return f"{module} ({os.path.basename(location)})" if module else location
