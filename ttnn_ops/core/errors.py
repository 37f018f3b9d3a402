"""The library's exceptions and warnings.

TTNN raises ``RuntimeError`` for everything, so each error here is one too, besides the built-in
kind that describes it.
"""

from typing import Self


class TtnnError(RuntimeError):
    """Base of every error that the library raises on purpose."""

    def within(self, op_name: str) -> Self:
        """Put the op's name in front of the message, unless it is there already."""
        if not str(self).startswith(f"{op_name}: "):
            self.args = (f"{op_name}: {self}",)
        return self


class ArgumentError(TtnnError, ValueError):
    """An argument has a value that the op cannot take."""


class ArgumentTypeError(TtnnError, TypeError):
    """An argument is missing, unknown or of the wrong type."""


class OutOfRangeError(ArgumentError, IndexError):
    """A dimension or an index lies outside its tensor."""


class AllocationError(TtnnError, MemoryError):
    """The device cannot provide the memory."""


class FallbackError(TtnnError):
    """A call has no kernel while ``CONFIG.throw_exception_on_fallback`` is set."""


class RegistrationError(TtnnError):
    """An op is declared wrongly or incompletely."""


class MismatchError(TtnnError, AssertionError):
    """A device call disagrees with its reference."""


class FallbackWarning(UserWarning):
    """An op ran its torch fallback instead of a kernel."""


def not_implemented(owner: str, name: str, advice: str = "") -> AttributeError:
    """Return the error for a name that we lack."""
    return AttributeError(
        f"{owner} has no attribute {name!r}: if TTNN has it, it is not implemented here{advice}"
    )
