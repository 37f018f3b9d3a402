"""Where in the user's code the library was called."""

import os
import sys
from types import FrameType

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def user_frame(skip: int = 0) -> tuple[FrameType, int]:
    """Return the innermost frame outside the library, and its ``stacklevel`` for our caller."""
    frame, level = sys._getframe(1 + skip), 1 + skip
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return frame, level


def user_stack(depth: int = 4) -> tuple[str, ...]:
    """Return ``file:line`` of the user's call, then of its callers in the same folder."""
    frame: FrameType | None = user_frame()[0]
    assert frame is not None
    folder, stack = os.path.dirname(frame.f_code.co_filename), list[str]()
    while frame and len(stack) < depth and os.path.dirname(frame.f_code.co_filename) == folder:
        stack.append(sys.intern(f"{frame.f_code.co_filename}:{frame.f_lineno}"))
        frame = frame.f_back
    return tuple(stack)


def short_location(location: str) -> str:
    """Drop the current folder from the front of a location."""
    return location.removeprefix(os.getcwd() + os.sep)
