"""The command line's parser."""

import argparse
from collections.abc import Sequence

import ttnn_ops
from ttnn_ops.cli import listing, scripts, workflow
from ttnn_ops.cli.commands import dispatch


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m ttnn_ops", description=ttnn_ops.__doc__)
    parser.add_argument("--version", action="version", version=ttnn_ops.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (listing, scripts, workflow):
        module.add_commands(commands)
    return dispatch(parser, arguments)
