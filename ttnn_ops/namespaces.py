"""TTNN's module names: its submodules, and ``import ttnn`` itself under ``--as-ttnn``.

Most of TTNN's submodules give a second path to names that are also at its top level, such as
``ttnn.types.BufferType``. Here those submodules are views of the top level.
"""

import functools
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import sys
from types import ModuleType
from typing import Any

from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.errors import not_implemented
from ttnn_ops.core.tensor import Tensor

_PACKAGE = "ttnn_ops"

#: The views, each with the views inside it.
_VIEWS = {
    "cluster": (),
    "decorators": (),
    "types": (),
    "distributed": ("distributed",),
    "operations": ("activations", "conv2d", "core", "matmul", "normalization", "pool"),
    "_ttnn": ("core", "device", "multi_device", "reports", "tensor", "types"),
}
_VIEW_PATHS = {*_VIEWS, *(f"{outer}.{name}" for outer in _VIEWS for name in _VIEWS[outer])}

#: Modules that are imported when they are first used.
_LAZY_MODULES = ("dot_access", "model_preprocessing")


def missing_name(path: str) -> AttributeError:
    module, _, name = f"{_PACKAGE}.{path}".rpartition(".")
    return not_implemented(f"module {module!r}", name, ". `python -m ttnn_ops ops` lists the ops")


def find_name(name: str) -> Any:
    """Find the ops of plug-ins and TTNN's submodules, and say so where we lack a name."""
    if name in OPERATIONS:
        return OPERATIONS[name]
    if name in _VIEWS:
        return _view(name)
    if name in _LAZY_MODULES:
        return importlib.import_module(f"{_PACKAGE}.{name}")
    raise missing_name(name)


def _find_op(module: str, name: str) -> Any:
    if f"{module}.{name}" not in OPERATIONS:
        raise missing_name(f"{module}.{name}")
    return OPERATIONS[f"{module}.{name}"]


def _find_within(module: str, name: str) -> Any:
    path = f"{module}.{name}"
    if path in _VIEW_PATHS:
        return _view(path)
    found = None if name.startswith("_") else getattr(sys.modules[_PACKAGE], name, None)
    # In a real package, `from ttnn_ops.device import view` means the module and not the op.
    is_submodule = module not in _VIEW_PATHS and importlib.util.find_spec(f"{_PACKAGE}.{path}")
    if found is None or is_submodule or isinstance(found, ModuleType):
        raise missing_name(path)
    return found


@functools.cache
def _view(path: str) -> ModuleType:
    view = ModuleType(f"{_PACKAGE}.{path}")
    view.__path__ = []
    _extend(view, path)
    return view


def _extend(module: ModuleType, path: str) -> None:
    module.__getattr__ = functools.partial(_find_within, path)  # type: ignore[method-assign]


def extend_packages() -> None:
    """Complete the modules of ours whose names are also submodules of TTNN."""
    for name in ("experimental", "kv_cache", "transformer"):
        vars(sys.modules[f"{_PACKAGE}.{name}"]).setdefault(
            "__getattr__", functools.partial(_find_op, name)
        )
    for name in ("core", "device"):
        _extend(sys.modules[f"{_PACKAGE}.{name}"], name)


class _TtnnFinder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports ``ttnn`` and ``ttnn.NAME`` as the very modules that ``ttnn_ops`` has."""

    def find_spec(
        self, fullname: str, path: object = None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        package, _, inner = fullname.partition(".")
        if package != "ttnn":
            return None
        if inner and inner not in _VIEW_PATHS and not _is_module(f"{_PACKAGE}.{inner}"):
            raise ModuleNotFoundError(
                f"No module named {fullname!r}: if TTNN has it, it is not implemented in ttnn_ops",
                name=fullname,
            )
        return importlib.machinery.ModuleSpec(fullname, self)

    def exec_module(self, module: ModuleType) -> None:
        inner = module.__name__.partition(".")[2]
        ours = _PACKAGE + module.__name__.removeprefix("ttnn")
        sys.modules[module.__name__] = (
            _view(inner) if inner in _VIEW_PATHS else importlib.import_module(ours)
        )


def _is_module(name: str) -> bool:
    try:
        return importlib.util.find_spec(name) is not None
    except ModuleNotFoundError:
        return False


def stand_in_for_ttnn() -> None:
    """Make ``import ttnn`` give this library for the rest of the process."""
    if any(isinstance(finder, _TtnnFinder) for finder in sys.meta_path):
        return
    for name in [name for name in sys.modules if name.partition(".")[0] == "ttnn"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _TtnnFinder())
    # TTNN's tensors are always true, and its models write `if bias:` to test for None.
    del Tensor.__bool__
