"""What the command lines of ``ttnn_ops`` and ``sweeps`` share."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.device.backends import BACKEND_VARIABLE

Command = Callable[[argparse.Namespace], int]


def add_command(commands: Any, name: str, function: Command) -> argparse.ArgumentParser:
    """Add a command whose help is its function's docstring."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=function.__doc__, description=function.__doc__, allow_abbrev=False
    )
    parser.set_defaults(command=function)
    return parser


def add_candidate_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--candidate",
        action="append",
        default=[],
        metavar="OP=MODULE:FUNCTION",
        help="use your own torch-to-torch function as an op's kernel",
    )


def add_backend_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", help=f"cpu or cuda; by default ${BACKEND_VARIABLE}, or cpu")


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    parser.add_argument("--workers", type=positive(int), default=min(cores, 16), metavar="N")


def positive(kind: Callable[[str], Any]) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not kind(text) > 0:
            raise argparse.ArgumentTypeError(f"{text} is not positive")
        return kind(text)

    return number


def dispatch(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> int:
    """Run the chosen command. Bad input gives one line and status 2, and Ctrl-C status 130."""
    options = parser.parse_args(arguments)
    try:
        status: int = options.command(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ArgumentError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status
