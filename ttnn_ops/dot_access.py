"""Dictionaries whose entries are also attributes."""

from typing import Any


class _NoEntry(AttributeError, KeyError):
    """Both kinds, so that ``hasattr`` works and so does TTNN code that catches ``KeyError``."""


class DotAccessDict(dict[Any, Any]):
    """A dictionary whose entries are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise _NoEntry(f"there is no entry {name!r}; there are {list(self)}")
        return self[name]

    def __delattr__(self, name: str) -> None:
        del self[name]


def make_dot_access_dict(
    dictionary: Any, *, ignore_types: type | tuple[type, ...] | None = None
) -> Any:
    """Give nested dictionaries attribute access, except those of `ignore_types`."""
    if not isinstance(dictionary, dict) or isinstance(
        dictionary, (DotAccessDict, ignore_types or ())
    ):
        return dictionary
    return DotAccessDict(
        (name, make_dot_access_dict(value, ignore_types=ignore_types))
        for name, value in dictionary.items()
    )
