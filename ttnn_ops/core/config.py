"""Process-wide switches, under TTNN's names."""

import dataclasses
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError

DEFAULT_PCC = 0.9999

#: Called after each change to ``CONFIG``.
WATCHERS: list[Callable[[], None]] = []


@dataclasses.dataclass
class Config:
    #: Raise ``FallbackError`` where a call has no kernel, instead of running its fallback.
    throw_exception_on_fallback: bool = False
    #: Check every device call against its fallback, as the debug decorator does.
    enable_comparison_mode: bool = False
    #: The PCC that a checked call must reach.
    comparison_mode_pcc: float = DEFAULT_PCC
    #: In comparison mode, raise ``MismatchError`` at a failed call instead of logging it.
    comparison_mode_should_raise_exception: bool = False
    #: Accepted for TTNN code. Hooks and comparison mode work with either value.
    enable_fast_runtime_mode: bool = True
    #: Accepted for TTNN code. ``model_preprocessing`` converts a model's parameters each time.
    enable_model_cache: bool = False

    def __setattr__(self, name: str, value: Any) -> None:
        wanted = _kind_of(name)
        if type(value) is not wanted and not (type(value) is int and wanted(value) == value):
            raise ArgumentTypeError(f"CONFIG: {name} is {value!r}; expected a {wanted.__name__}")
        super().__setattr__(name, wanted(value))
        for watcher in WATCHERS:
            watcher()


def _kind_of(name: str) -> type:
    kinds = {field.name: type(field.default) for field in dataclasses.fields(Config)}
    if name not in kinds:
        raise ArgumentError(f"CONFIG: there is no setting {name!r}; there are {', '.join(kinds)}")
    return kinds[name]


def _from_environment() -> Config:
    config = Config()
    try:
        overrides = json.loads(os.environ.get("TTNN_CONFIG_OVERRIDES") or "{}")
    except ValueError as error:
        raise ArgumentError(f"TTNN_CONFIG_OVERRIDES is not valid JSON: {error}") from None
    if not isinstance(overrides, dict):
        raise ArgumentError("TTNN_CONFIG_OVERRIDES must be a JSON object of settings")
    for name, value in overrides.items():
        setattr(config, name, value)
    return config


CONFIG = _from_environment()


@contextmanager
def manage_config(name: str, value: Any) -> Iterator[None]:
    """Change one setting of ``CONFIG`` for the length of a ``with`` block."""
    _kind_of(name)
    previous = getattr(CONFIG, name)
    setattr(CONFIG, name, value)
    try:
        yield
    finally:
        setattr(CONFIG, name, previous)
