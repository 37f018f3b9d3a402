"""Options that several commands take."""

import argparse
from pathlib import Path
from typing import Any

from sweeps.request import DEFAULT_TIMEOUT
from sweeps.sources import RECORDING
from sweeps.store import DEFAULT_PATH
from ttnn_ops.cli.commands import add_backend_option, add_candidate_option, positive


def add_results_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--results", type=Path, default=DEFAULT_PATH, metavar="FILE", help=f"default {DEFAULT_PATH}"
    )


def add_execution_options(parser: argparse.ArgumentParser) -> None:
    add_results_option(parser)
    add_candidate_option(parser)
    parser.add_argument(
        "--from",
        dest="recordings",
        action="append",
        default=[],
        type=lambda path: RECORDING + path,
        metavar="FILE",
        help="the calls that `python -m ttnn_ops run --record` listed",
    )
    parser.add_argument("--as-ttnn", action="store_true", help="make `import ttnn` give ttnn_ops")
    add_backend_option(parser)
    parser.add_argument(
        "--timeout",
        type=positive(float),
        metavar="SECONDS",
        help=f"for each vector, without start-up or compilation (default {DEFAULT_TIMEOUT:g})",
    )


def given(options: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of a request that the command line sets."""
    names = ("suite", "where", "limit", "seed", "vectors", "backend", "timeout", "perf", "as_ttnn")
    fields = {name: getattr(options, name, None) for name in names} | {
        "candidates": options.candidate
    }
    return {name: value for name, value in fields.items() if value}
