"""The command line's parser, and the ``list`` command."""

import argparse
import json
import sqlite3
import sys
from collections.abc import Sequence

import sweeps
from sweeps.cli import compiling, history, run, shrinking
from sweeps.declare import library_grids
from ttnn_ops.cli.commands import add_command, dispatch
from ttnn_ops.debug.summary import table
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.queries import registered_ops


def list_grids(options: argparse.Namespace) -> int:
    """List the ops, with the size of their sweeps."""
    header, rows = ("name", "family", "stage", "grids", "combinations", "refusals"), []
    for op in registered_ops():
        grids = library_grids().get(op.name, [])
        sizes = [grid.size for grid in grids if grid.refusal is None]
        stage = "device" if backends_of(op) else "fallback"
        rows.append((op.name, op.family, stage, len(sizes), sum(sizes), len(grids) - len(sizes)))
    entries = [dict(zip(header, row, strict=True)) for row in rows]
    print(json.dumps(entries) if options.json else "\n".join(table(header, rows, left=3)))
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m sweeps", description=sweeps.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add_command(commands, "list", list_grids).add_argument("--json", action="store_true")
    for module in (run, shrinking, history, compiling):
        module.add_commands(commands)
    try:
        return dispatch(parser, arguments)
    except sqlite3.Error as error:
        print(f"{parser.prog}: error: the results file cannot be used: {error}", file=sys.stderr)
        return 2
