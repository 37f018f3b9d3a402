"""Where a run's grids come from: the library, a user's file, or a model's recorded calls."""

import contextlib
import hashlib
import json
import random
import runpy
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import torch

from sweeps.declare import collecting, library_grids
from sweeps.grid import Arguments, Grid
from sweeps.inputs import DEVICE, Input
from ttnn_ops import ArgumentError, TensorSpec
from ttnn_ops.debug.codec import decode_arguments
from ttnn_ops.debug.recording import read_calls
from ttnn_ops.registry.queries import find_op, registered_ops


def find_grids(targets: Iterable[str]) -> list[Grid]:
    """Return the grids of ops, families, ``.py`` sweep files and ``.json`` recordings."""
    grids: dict[tuple[str, str], Grid] = {}
    for target in targets:
        for grid in _grids_of(target):
            grids.setdefault((grid.title, grid.name), grid)
    return list(grids.values())


def is_file(target: str) -> bool:
    return target.endswith(".py") or target.startswith(RECORDING)


#: Marks a target as the path of a recording.
RECORDING = "from:"
#: Marks a target as a family, for those that share their name with an op.
FAMILY = "family:"


def _grids_of(target: str) -> list[Grid]:
    if target.startswith(RECORDING):
        return _recorded(target.removeprefix(RECORDING))
    if target.endswith(".py"):
        return _from_file(Path(target))
    ops = registered_ops()
    family = [op for op in ops if op.family == target.removeprefix(FAMILY)]
    if target.startswith(FAMILY) and not family:
        families = ", ".join(sorted({op.family for op in ops}))
        raise ArgumentError(
            f"there is no family {target.removeprefix(FAMILY)!r}; there are {families}"
        )
    chosen = family if family and all(op.name != target for op in ops) else [find_op(target)]
    if missing := [op.name for op in chosen if op.name not in library_grids()]:
        raise ArgumentError(f"{missing[0]} has no grid")
    return [grid for op in chosen for grid in library_grids()[op.name]]


def seed_everything(seed: int) -> None:
    random.seed(seed)
    numpy.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)


def _from_file(path: Path) -> list[Grid]:
    if not path.is_file():
        raise ArgumentError(f"there is no sweep file {str(path)!r}")
    sys.path[:0] = [
        each for each in (str(path.resolve().parent), str(Path.cwd())) if each not in sys.path
    ]
    # Every worker reads the file too, and must draw the same random axes.
    seed_everything(0)
    with collecting() as declared, contextlib.redirect_stdout(sys.stderr):
        try:
            module = runpy.run_path(str(path), run_name=path.stem)
        except Exception as error:
            raise ArgumentError(f"{path} does not load: {type(error).__name__}: {error}") from error
    grids = [grid for each in declared.values() for grid in each]
    if isinstance(module.get("parameters"), Mapping) and callable(module.get("run")):
        grids += _ttnn_grids(path.stem, module)
    if not grids:
        raise ArgumentError(f"{path} has neither a @sweep nor `parameters` with `run`")
    return grids


def _ttnn_grids(title: str, module: Mapping[str, Any]) -> list[Grid]:
    parameters = module["parameters"]
    has_suites = all(isinstance(value, Mapping) for value in parameters.values())
    grids = []
    for name, axes in (parameters if has_suites else {"default": parameters}).items():
        listed = {axis: _listed(title, axis, values) for axis, values in axes.items()}
        grids.append(Grid(title, name, listed, partial(_ttnn_call, module), script=module["run"]))
    return grids


def _listed(title: str, axis: str, values: Any) -> Sequence[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ArgumentError(
            f"{title}: parameters[{axis!r}] is {values!r}; expected a list of values"
        )
    if isinstance(values, set | frozenset):
        return sorted(values, key=repr)
    return values if isinstance(values, Sequence) else list(values)


def _answer(function: Callable[..., Any] | None, *args: Any, **kwargs: Any) -> tuple[bool, Any]:
    answer = function(*args, **kwargs) if function else False
    return (
        (bool(answer[0]), answer[1]) if isinstance(answer, tuple | list) else (bool(answer), None)
    )


def _ttnn_call(module: Mapping[str, Any], /, **parameters: Any) -> Arguments:
    # TTNN joins the names of parameters that vary together with commas.
    for joined in [name for name in parameters if "," in name]:
        names = (name.strip() for name in joined.split(","))
        parameters.update(zip(names, parameters.pop(joined), strict=True))
    arguments = Arguments((), parameters)
    invalid, reason = _answer(module.get("invalidate_vector"), dict(parameters))
    if not invalid:
        invalid, reason = _answer(module.get("skip"), **parameters)
    if invalid:
        return arguments.skipped(reason or "the module skips it")
    fails, reason = _answer(module.get("is_expected_to_fail"), **parameters)
    return arguments.expected_to_fail(reason) if fails else arguments


def _recorded(path: str) -> list[Grid]:
    calls: dict[str, dict[str, Arguments]] = {}
    for encoded in read_calls(path):
        ranges = encoded.pop("ranges", {})
        args, kwargs = decode_arguments(encoded, partial(_recorded_input, ranges), DEVICE)
        digest = hashlib.sha256(json.dumps(encoded, sort_keys=True).encode()).hexdigest()[:8]
        calls.setdefault(str(encoded.get("op")), {})[digest] = Arguments(args, kwargs)
    return [
        Grid(find_op(name), "recorded", {"call": list(known)}, partial(_recorded_call, known))
        for name, known in calls.items()
    ]


def _recorded_call(known: Mapping[str, Arguments], call: str) -> Arguments:
    return known[call]


def _recorded_input(ranges: Mapping[str, Sequence[int]], spec: TensorSpec, slot: int) -> Input:
    data = "between:{}:{}".format(*ranges[str(slot)]) if str(slot) in ranges else "normal"
    return Input(spec.shape, spec.dtype, data, spec.layout, spec.memory_config)
