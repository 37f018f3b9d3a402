"""Writing the skeleton of an op into a checkout. It only ever adds lines."""

import ast
import keyword
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import ttnn_ops
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.operation import Op

_PLACES = {
    "rule": "ttnn_ops/registry/ops",
    "fallback": "ttnn_ops/fallback",
    "grid": "sweeps/grids",
    "kernel": "ttnn_ops/device/shared",
}


def _render(part: str, name: str, family: str) -> str:
    import jinja2

    loader = jinja2.PackageLoader("ttnn_ops.cli")
    environment = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    return environment.get_template(f"{part}.py.jinja").render(name=name, family=family)


def _imports(tree: ast.Module) -> list[ast.stmt]:
    return [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]


def _merged(path: Path, addition: str) -> str:
    """Return a module with another's imports after its own, and the rest of it at the end."""
    if not path.exists():
        return addition
    text = path.read_text(encoding="utf-8")
    tree, new_imports = ast.parse(text), _imports(ast.parse(addition))
    lines, new_lines = text.splitlines(keepends=True), addition.splitlines(keepends=True)
    at = (_imports(tree) or tree.body[:1])[-1].end_lineno if tree.body else 0
    imports = [f"{ast.unparse(node)}\n" for node in new_imports]
    return "".join(
        [*lines[:at], *imports, *lines[at:], "\n", *new_lines[new_imports[-1].end_lineno :]]
    )


def _check_unused(path: Path, name: str) -> None:
    """Refuse a name that a module defines or imports, since the op's would replace it."""
    for node in ast.parse(path.read_bytes()).body if path.exists() else ():
        names = [getattr(node, "name", None)]
        names += [each.asname or each.name for each in getattr(node, "names", ())]
        if name in names:
            raise ArgumentError(f"new: {path} already defines {name}")


def _write(root: Path, texts: dict[Path, str]) -> None:
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
    for command in (["check", "--select", "I", "--fix"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *command, "--quiet", *texts], cwd=root)


def _parts(root: Path, parts: list[str], name: str, family: str) -> dict[Path, str]:
    texts = {}
    for part in parts:
        path = root / _PLACES[part] / f"{family}.py"
        _check_unused(path, name)
        texts[path] = _merged(path, _render(part, name, family))
    return texts


def add_op(root: Path, name: str, family: str) -> list[Path]:
    """Add stage 1 of an op, and return the files with something to fill in."""
    for label, word in (("NAME", name), ("--family", family)):
        if not re.fullmatch(r"[a-z][a-z0-9_]*", word) or keyword.iskeyword(word):
            raise ArgumentError(f"new: {label} is {word!r}; expected a lower-case Python name")
    if hasattr(ttnn_ops, name):
        raise ArgumentError(f"new: ttnn_ops.{name} already exists")
    if (root / _PLACES["fallback"] / f"{family}.py").exists() != (
        root / _PLACES["rule"] / f"{family}.py"
    ).exists():
        raise ArgumentError(f"new: {family} is the name of a module that is not a family")
    texts = _parts(root, ["rule", "fallback", "grid"], name, family)
    front = root / "ttnn_ops/__init__.py"
    _write(
        root,
        texts | {front: _merged(front, f"from ttnn_ops.registry.ops.{family} import {name}\n")},
    )
    return list(texts)


def add_kernel(root: Path, op: Op[..., Any]) -> list[Path]:
    """Add stage 2 of an op, and return the file to fill in."""
    if backends_of(op):
        raise ArgumentError(f"new: {op.name} already has a kernel")
    if not op.function.__module__.startswith("ttnn_ops.registry.ops."):
        raise ArgumentError(f"new: {op.name} belongs to a plug-in, not to this checkout")
    texts = _parts(
        root, ["kernel"], op.function.__name__, op.function.__module__.rpartition(".")[2]
    )
    _write(root, texts)
    return list(texts)
