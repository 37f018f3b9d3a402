"""The benchmarks' command line."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

# Two OpenMP threads on one core stall every parallel region, ours and torch's alike. The runtime
# reads this when torch loads it.
os.environ.setdefault("OMP_PROC_BIND", "true")

import ttnn_ops
from benchmarks import (
    compiled,
    debug,
    limits,
    memory,
    models,
    ops,
    plot,
    report,
    startup,
    sweep_runner,
)
from benchmarks.models import command as models_command
from benchmarks.ops import command as ops_command
from benchmarks.results import Results, recording

Measure = Callable[[argparse.Namespace, Results, ttnn_ops.Device], bool]


def results_path(options: argparse.Namespace) -> Path:
    return Path(options.results or f"benchmarks-{options.backend}.json")


def measure(run: Measure, options: argparse.Namespace) -> None:
    with (
        ttnn_ops.manage_device(backend=options.backend) as device,
        ttnn_ops.manage_config("throw_exception_on_fallback", True),
        recording(results_path(options), options.backend) as results,
    ):
        passed = run(options, results, device)
    sys.exit(not passed)


def measure_limits(options: argparse.Namespace, results: Results, device: ttnn_ops.Device) -> bool:
    print(limits.known(results, device, again=True))
    return True


def saved_results(options: argparse.Namespace) -> Results:
    if not (path := results_path(options)).exists():
        raise SystemExit(f"there is no {path}; run a benchmark first")
    return Results(path)


def print_report(options: argparse.Namespace) -> None:
    print(*report.paragraphs(saved_results(options), options.losses, options.text), sep="\n\n")


def print_lines(lines: Callable[[], Iterable[str]], options: argparse.Namespace) -> None:
    for line in lines():
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    commands = parser.add_subparsers(required=True)
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    common.add_argument(
        "--results", help="the file of saved rows; benchmarks-BACKEND.json by default"
    )
    common.add_argument("--random-weights", action="store_true", help="download no model")

    def add(
        name: str, summary: str | None, run: Callable[[argparse.Namespace], None]
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, parents=[common])
        command.set_defaults(run=run)
        return command

    ops_command.add_arguments(add("ops", ops.__doc__, partial(measure, ops_command.run)))
    models_command.add_arguments(
        add("models", models.__doc__, partial(measure, models_command.run))
    )
    compiled.add_arguments(add("compiled", compiled.__doc__, partial(measure, compiled.run)))
    startup.add_arguments(add("startup", startup.__doc__, partial(measure, startup.run)))
    memory.add_arguments(add("memory", memory.__doc__, partial(measure, memory.run)))
    add("limits", limits.__doc__, partial(measure, measure_limits))
    command = add("tables", report.__doc__, print_report)
    command.add_argument("--losses", type=int, help="the most losing ops to list; all by default")
    command.add_argument("--text", action="store_true", help="for a terminal instead")
    command = add("plot", plot.__doc__, lambda given: plot.draw(saved_results(given), given.output))
    command.add_argument("--output", type=Path, default=Path("docs/source/_static/benchmarks.svg"))
    for name, module in (("debug", debug), ("sweeps", sweep_runner)):
        commands.add_parser(name, help=module.__doc__).set_defaults(
            run=partial(print_lines, module.lines)
        )
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
