"""The commands that take an op through its stages: ``new`` and ``check``."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ttnn_ops
from ttnn_ops.cli import scaffold
from ttnn_ops.cli.commands import add_command, add_workers_option
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.queries import find_op, query_registered_operations


def _checkout() -> Path | None:
    """Return the checkout around the current folder, and make sure that it is the code running."""
    folders = (Path.cwd(), *Path.cwd().parents)
    root = next((each for each in folders if (each / "ttnn_ops/registry/ops").is_dir()), None)
    if root is not None and not (root / "ttnn_ops").samefile(Path(ttnn_ops.__file__).parent):
        os.chdir(root)
        paths = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-m", "ttnn_ops", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONPATH": paths})
    return root


def new(options: argparse.Namespace) -> int:
    """Scaffold an op's rule, fallback and grid; or, with --stage device, its kernel."""
    root = _checkout()
    if root is None:
        raise ArgumentError("new: the current folder is not in a checkout of ttnn_ops")
    if options.stage == "device":
        changed = scaffold.add_kernel(root, find_op(options.name))
    elif options.family is None:
        raise ArgumentError("new: a new op needs --family")
    else:
        changed = scaffold.add_op(root, options.name, options.family)
    print("Fill in each TODO in:", *(f"  {path.relative_to(root)}" for path in changed), sep="\n")
    print(f"Then run: python -m ttnn_ops check {options.name}")
    words = [
        "TTNN",
        *[str(options.issue)] * bool(options.issue),
        options.name.strip("_").replace("_", "-"),
    ]
    print(
        "Suggested branch:",
        "-".join([*words, "kernel" if options.stage == "device" else "operation"]),
    )
    return 0


def _git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ArgumentError(f"--base: {done.stderr.strip().splitlines()[0]}")
    return done.stdout


def _added(commit: str, folder: str) -> str:
    """Return the lines that a commit adds under a folder, less those that it only moves."""
    lines = _git(
        "show", "--format=", "--unified=0", "--no-color", commit, "--", f":/{folder}"
    ).splitlines()
    removed = {line[1:] for line in lines if line.startswith("-")}
    return "\n".join(line[1:] for line in lines if line.startswith("+") and line[1:] not in removed)


def _staged_at_once(base: str) -> Iterator[tuple[str, str]]:
    """Yield each op whose rule and kernel arrive in one commit since `base`, with that commit."""
    for commit in _git(
        "rev-list", "--no-merges", "--abbrev-commit", "--end-of-options", f"{base}..HEAD"
    ).split():
        rules = set(
            re.findall(r"^def (\w+)\(", _added(commit, "ttnn_ops/registry/ops"), re.MULTILINE)
        )
        attached = (
            set(re.findall(r"\bops\.(\w+)", _added(commit, "ttnn_ops/device"))) if rules else set()
        )
        for op in OPERATIONS.values():
            name = op.function.__name__
            if name in rules & attached and not _defined_before(commit, name):
                yield op.name, commit


def _defined_before(commit: str, name: str) -> bool:
    command = [
        "git",
        "grep",
        "--quiet",
        f"^def {name}(",
        f"{commit}^",
        "--",
        ":/ttnn_ops/registry/ops",
    ]
    return subprocess.run(command, capture_output=True).returncode == 0


def check(options: argparse.Namespace) -> int:
    """Say what each op still lacks for its stage. Exits 1 if any lacks something."""
    _checkout()
    from sweeps import forking, gate

    named = [OPERATIONS.get(name) or find_op(name) for name in options.names]
    operations = named or query_registered_operations(include_experimental=True)
    at_once = dict(_staged_at_once(options.base)) if options.base else {}
    try:
        found = gate.gaps(
            operations, options.suite or ("full" if named else "smoke"), options.workers
        )
    finally:
        forking.stop_server()
    for operation in operations:
        gaps = found[operation.name]
        if commit := at_once.get(operation.name):
            gaps.append(
                f"stages: its API and its kernel arrive in one commit, {commit}; split it in two"
            )
        if gaps or named:
            stage = "device" if backends_of(operation) else "fallback"
            print(f"{operation.name} ({stage} stage) {'lacks:' if gaps else 'is ready'}")
            print(*(f"  {gap}\n" for gap in gaps), sep="", end="")
    lacking = sum(map(bool, found.values()))
    print(f"{len(found) - lacking} of {len(found)} ready")
    return int(lacking > 0)


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "new", new)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--family", help="an existing family or a new one")
    parser.add_argument("--issue", type=int, help="the proposal's number, for the branch name")
    parser.add_argument("--stage", choices=("fallback", "device"), default="fallback")

    parser = add_command(commands, "check", check)
    parser.add_argument("names", nargs="*", metavar="NAME", help="all ops by default")
    parser.add_argument("--base", metavar="REF", help="also look at the commits since this one")
    parser.add_argument(
        "--suite", choices=("smoke", "full"), help="default full for named ops, else smoke"
    )
    add_workers_option(parser)
