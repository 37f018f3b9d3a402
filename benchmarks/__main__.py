"""The benchmarks' command line."""

import argparse
import dataclasses
import json
import os
from collections.abc import Callable, Iterable
from functools import partial

# Two OpenMP threads on one core stall every parallel region, ours and torch's alike. The runtime
# reads this when torch loads it.
os.environ.setdefault("OMP_PROC_BIND", "true")

from benchmarks import debug, ops, sweep_runner


def run_ops(options: argparse.Namespace) -> None:
    rows = ops.rows(options.names, options.size or list(ops.SHAPES), options.seed)
    if options.json:
        print(json.dumps([dataclasses.asdict(row) | {"ratio": row.ratio} for row in rows]))
        return
    print(ops.HEADER)
    measured = []
    for row in rows:
        print(row, flush=True)
        measured.append(row)
    print("", *ops.summary(measured), sep="\n")


def print_lines(lines: Callable[[], Iterable[str]], options: argparse.Namespace) -> None:
    for line in lines():
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("ops", help=ops.__doc__)
    command.add_argument("names", nargs="*", metavar="OP", help="ops to time; all by default")
    command.add_argument("--size", action="append", choices=ops.SHAPES)
    command.add_argument("--seed", type=int, help="draw other shapes of about the same sizes")
    command.add_argument("--json", action="store_true")
    command.set_defaults(run=run_ops)
    for name, module in (("debug", debug), ("sweeps", sweep_runner)):
        commands.add_parser(name, help=module.__doc__).set_defaults(
            run=partial(print_lines, module.lines)
        )
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
