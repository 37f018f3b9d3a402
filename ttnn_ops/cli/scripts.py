"""The commands that run a user's script or a saved call: ``run``, ``blame`` and ``replay``."""

import argparse
import contextlib
import dataclasses
import io
import json
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from ttnn_ops.cli.commands import add_backend_option, add_candidate_option, add_command, positive
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.debug import reproducer
from ttnn_ops.debug.blame import blame
from ttnn_ops.debug.candidate import use_candidates
from ttnn_ops.debug.export import check_report_path, write_report
from ttnn_ops.debug.recording import recording
from ttnn_ops.debug.session import enable_debug_decorator
from ttnn_ops.debug.summary import fallback_ranking
from ttnn_ops.device.backends import choose_backend, manage_device
from ttnn_ops.namespaces import stand_in_for_ttnn
from ttnn_ops.registry.fallback_log import fallback_uses


def _prepare_script(options: argparse.Namespace) -> None:
    if not Path(options.script).is_file():
        raise ArgumentError(f"there is no script {options.script!r}")
    sys.argv = [options.script, *options.arguments]
    sys.path.insert(0, str(Path(options.script).resolve().parent))
    if options.backend:
        choose_backend(options.backend)
    if options.as_ttnn:
        stand_in_for_ttnn()


def _run_script(script: str) -> int:
    """Run a script as Python would, and return its exit status."""
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except Exception as error:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0


def run(options: argparse.Namespace) -> int:
    """Run a script, optionally under the debug decorator. Exits 1 if a checked call failed."""
    _prepare_script(options)
    paths = [check_report_path(path) for path in options.report]
    report = None
    with contextlib.ExitStack() as stack:
        stack.enter_context(use_candidates(options.candidate))
        if options.record:
            stack.enter_context(recording(options.record))
        if options.debug or paths or options.reproducers or options.pcc is not None:
            checking = enable_debug_decorator(
                options.pcc,
                options.on_mismatch,
                shadow=options.shadow,
                reproducers=options.reproducers,
            )
            report = stack.enter_context(checking)
            for path in paths:
                stack.callback(write_report, report, path)
        status = _run_script(options.script)
    if report is None:
        print(*fallback_ranking(fallback_uses()), sep="\n", end="\n" * bool(fallback_uses()))
    return status or int(report is not None and bool(report.failures))


def blame_script(options: argparse.Namespace) -> int:
    """Rank the lines of a script by their part in the error of what it reads with to_torch."""
    _prepare_script(options)

    def run_once() -> None:
        # A script that checks its own accuracy exits non-zero, which is why it is being blamed.
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.suppress(SystemExit, AssertionError),
        ):
            runpy.run_path(options.script, run_name="__main__")

    with use_candidates(options.candidate):
        result = blame(run_once, top=options.top)
    print(json.dumps(dataclasses.asdict(result)) if options.json else result)
    return 0


def replay(options: argparse.Namespace) -> int:
    """Run a saved call again under the debug decorator. Exits 1 unless it passes."""
    with manage_device(backend=options.backend) as device, use_candidates(options.candidate):
        call, content = reproducer.load(options.path, device)
        print(f"{content['op']} was saved because: {content.get('reason')}")
        if content.get("candidate") and not options.candidate:
            # A file never chooses the code that runs.
            print(
                f"It ran a candidate; to do so again, add "
                f"--candidate {content['op']}=MODULE:FUNCTION"
            )
        with enable_debug_decorator(options.pcc, "record", shadow=False) as report:
            call()
    return int(not all(record.passed for record in report.records))


def _add_script(parser: argparse.ArgumentParser) -> None:
    add_backend_option(parser)
    add_candidate_option(parser)
    parser.add_argument("--as-ttnn", action="store_true", help="make `import ttnn` give ttnn_ops")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed to the script")


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "run", run)
    spellings = ("--enable-debug-decorator", "--ttnn-enable-debug-decorator")
    parser.add_argument(
        *spellings, dest="debug", action="store_true", help="check each device call"
    )
    parser.add_argument("--pcc", type=float, help="the PCC threshold (default 0.9999)")
    parser.add_argument(
        "--on-mismatch", choices=("record", "raise", "substitute"), default="record"
    )
    parser.add_argument(
        "--no-shadow", dest="shadow", action="store_false", help="check calls only locally"
    )
    parser.add_argument(
        "--report",
        action="append",
        default=[],
        metavar="FILE",
        help="write a .html or .json report",
    )
    parser.add_argument(
        "--reproducers", metavar="FOLDER", help="save failed calls with their inputs"
    )
    parser.add_argument(
        "--record", metavar="FILE", help="list the distinct calls, for `sweeps run --from`"
    )
    _add_script(parser)

    parser = add_command(commands, "blame", blame_script)
    parser.add_argument("--top", type=positive(int), default=3, help="the most sites to rank")
    parser.add_argument("--json", action="store_true")
    _add_script(parser)

    parser = add_command(commands, "replay", replay)
    parser.add_argument("path", help="a reproducer's folder")
    add_backend_option(parser)
    parser.add_argument("--pcc", type=float)
    add_candidate_option(parser)
