"""The count of calls that ran a fallback."""

import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ttnn_ops.core.callsite import user_frame
from ttnn_ops.core.config import CONFIG
from ttnn_ops.core.errors import FallbackError, FallbackWarning


@dataclass(frozen=True)
class FallbackUse:
    calls: int
    seconds: float
    reason: str


_USES: dict[str, FallbackUse] = {}
_WARNED: set[str] = set()
_LOCK = threading.Lock()


@contextmanager
def falling_back(name: str, reason: str) -> Iterator[None]:
    """Allow, announce and count the fallback that runs in the block."""
    if CONFIG.throw_exception_on_fallback:
        raise FallbackError(f"{name}: {reason}, and CONFIG.throw_exception_on_fallback is set")
    if name not in _WARNED:
        message = f"{name}: running the torch fallback: {reason}"
        warnings.warn(message, FallbackWarning, stacklevel=user_frame(skip=2)[1])
        _WARNED.add(name)
    start = time.perf_counter()
    yield
    elapsed = time.perf_counter() - start
    with _LOCK:
        use = _USES.get(name, FallbackUse(0, 0.0, reason))
        _USES[name] = FallbackUse(use.calls + 1, use.seconds + elapsed, reason)


def fallback_uses() -> dict[str, FallbackUse]:
    """Return the calls, time and latest reason of each op that fell back, costliest first."""
    with _LOCK:
        return dict(sorted(_USES.items(), key=lambda item: -item[1].seconds))


def fallback_counts() -> dict[str, int]:
    """Return how many calls of each op ran its fallback."""
    return {name: use.calls for name, use in fallback_uses().items()}


def reset_fallback_counts() -> None:
    """Forget the counts, and warn again at each op's next fallback."""
    with _LOCK:
        _USES.clear()
        _WARNED.clear()
