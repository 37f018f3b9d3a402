"""The ``ops`` command."""

import argparse
import json
from typing import Any

from ttnn_ops.cli.commands import add_command
from ttnn_ops.debug.summary import table
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.queries import query_registered_operations


def list_ops(options: argparse.Namespace) -> int:
    """List the ops, each with its stage."""
    entries, rows = [], []
    for operation in query_registered_operations(include_experimental=True):
        backends = backends_of(operation)
        stage = "device" if backends else "fallback"
        entries.append(
            {
                "name": operation.name,
                "family": operation.family,
                "stage": stage,
                "backends": backends,
            }
        )
        note = " (no kernel of its own)" if backends and not isinstance(operation, Op) else ""
        rows.append((operation.name, operation.family, stage, ", ".join(backends) + note))
    lines = table(("op", "family", "stage", "back ends"), rows, left=4)
    print(json.dumps(entries) if options.json else "\n".join(lines))
    return 0


def add_commands(commands: Any) -> None:
    add_command(commands, "ops", list_ops).add_argument("--json", action="store_true")
