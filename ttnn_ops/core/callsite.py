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
