"""The ``options`` of ``torch.compile``."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.device.backends import default_backend, open_device
from ttnn_ops.registry.parameters import check_argument

_NAMES = ("weight_dtype", "module_dtypes", "device", "backend")


@functools.cache
def _shared_device(backend: str) -> Device:
    """Return one handle for all graphs, so that they can share their weights."""
    return open_device(backend=backend)


def _dtype(name: str, given: Any) -> DataType | None:
    for dtype in FLOAT_DTYPES:
        if given is dtype or given == dtype.label:
            return dtype
    if given is not None:
        expected = ", ".join(dtype.label for dtype in FLOAT_DTYPES)
        raise ArgumentError(f"torch.compile: {name} is {given!r}; expected {expected} or None")
    return None


def covers(pattern: str, module: str) -> bool:
    """Whether a pattern names a module, or one that contains it."""
    return fnmatchcase(module, pattern) or fnmatchcase(module, f"{pattern}.*")


@dataclass(frozen=True)
class Options:
    device: Device
    #: ``None`` keeps the model's own dtype.
    weight_dtype: DataType | None
    module_dtypes: Mapping[str, DataType | None]

    @staticmethod
    def parse(given: Mapping[str, Any]) -> "Options":
        if unknown := [name for name in given if name not in _NAMES]:
            raise ArgumentError(
                f"torch.compile: there is no option {unknown[0]!r}; there are {', '.join(_NAMES)}"
            )
        device, backend = given.get("device"), given.get("backend")
        modules = given.get("module_dtypes", {})
        check_argument("torch.compile: device", device, Device | None)
        check_argument("torch.compile: backend", backend, str | None)
        if device is not None and backend is not None:
            raise ArgumentError("torch.compile: got both device and backend; expected one")
        if device is not None and device.get_num_devices() > 1:
            raise ArgumentError(f"torch.compile: device is {device}; expected a single device")
        if not isinstance(modules, Mapping) or not all(isinstance(key, str) for key in modules):
            raise ArgumentError(
                f"torch.compile: module_dtypes is {modules!r}; expected a dict of names to dtypes"
            )
        return Options(
            device or _shared_device(default_backend() if backend is None else backend),
            _dtype("weight_dtype", given.get("weight_dtype")),
            {name: _dtype(f"module_dtypes[{name!r}]", each) for name, each in modules.items()},
        )

    def dtype_for(self, module: str) -> DataType | None:
        """Return the dtype of a module's weights. Of several patterns, the last one wins."""
        chosen = [each for pattern, each in self.module_dtypes.items() if covers(pattern, module)]
        return chosen[-1] if chosen else self.weight_dtype
