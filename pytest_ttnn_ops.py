"""The pytest plug-in: ``pytest --enable-debug-decorator``.

It lives outside the package so that a pytest run that does not use it never imports torch.
"""

from collections.abc import Generator
from typing import Any

import pytest

_RECORDS = "ttnn_ops_records"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ttnn_ops")
    group.addoption(
        "--enable-debug-decorator",
        "--ttnn-enable-debug-decorator",
        dest="ttnn_ops_debug",
        action="store_true",
        help="check each device call against its fallback, and fail tests with a wrong one",
    )
    group.addoption(
        "--candidate",
        dest="ttnn_ops_candidates",
        action="append",
        default=[],
        metavar="OP=MODULE:FUNCTION",
        help="use your own torch-to-torch function as an op's kernel",
    )
    group.addoption(
        "--debug-report",
        dest="ttnn_ops_report",
        metavar="FILE",
        help="write a .html or .json report",
    )
    group.addoption(
        "--reproducers", dest="ttnn_ops_reproducers", metavar="FOLDER", help="save failed calls"
    )


def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    checks = options.ttnn_ops_debug or options.ttnn_ops_report or options.ttnn_ops_reproducers
    if not (checks or options.ttnn_ops_candidates):
        return
    from contextlib import ExitStack

    from ttnn_ops import ArgumentError
    from ttnn_ops.debug.candidate import use_candidates

    stack = ExitStack()
    config.add_cleanup(stack.close)
    try:
        stack.enter_context(use_candidates(options.ttnn_ops_candidates))
        if checks:
            config.pluginmanager.register(DebugDecorator(config))
    except ArgumentError as error:
        raise pytest.UsageError(str(error)) from None


class DebugDecorator:
    """Checks each phase of each test. Records travel on its report, so xdist carries them."""

    def __init__(self, config: pytest.Config) -> None:
        from ttnn_ops.debug.export import check_report_path
        from ttnn_ops.debug.record import Report

        self._options = config.option
        self._path = self._options.ttnn_ops_report and check_report_path(
            self._options.ttnn_ops_report
        )
        self._phase, self._whole = Report(), Report()

    def _checked(self) -> Generator[None, Any, Any]:
        from ttnn_ops import enable_debug_decorator

        folder = self._options.ttnn_ops_reproducers
        with enable_debug_decorator(
            None, "record", reproducers=folder, summary=False
        ) as self._phase:
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, Any]:
        return (yield from self._checked())

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        from ttnn_ops.debug.summary import describe_failure

        report = yield
        setattr(report, _RECORDS, [record.to_json() for record in self._phase.records])
        if failures := self._phase.failures:
            text = (
                f"{len(failures)} device calls failed. The first: {describe_failure(failures[0])}"
            )
            if report.failed:
                report.sections.append(("debug decorator", text))
            else:
                report.outcome, report.longrepr = "failed", text
        self._phase.records.clear()
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        from ttnn_ops.debug.record import Record

        self._whole.records += [Record(**fields) for fields in vars(report).get(_RECORDS, ())]

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from ttnn_ops.debug.export import write_report
        from ttnn_ops.debug.summary import summarise

        if hasattr(terminalreporter.config, "workerinput"):
            return
        terminalreporter.section("debug decorator")
        terminalreporter.write_line(summarise(self._whole))
        if self._path:
            write_report(self._whole, self._path)
