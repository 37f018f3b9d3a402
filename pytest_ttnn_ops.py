"""The pytest plug-in: ``pytest --as-ttnn`` and ``pytest --enable-debug-decorator``.

It lives outside the package so that a pytest run that does not use it never imports torch.
"""

import random
from collections.abc import Generator, Iterator
from typing import Any

import pytest

_RECORDS = "ttnn_ops_records"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ttnn_ops")
    group.addoption(
        "--as-ttnn",
        dest="ttnn_ops_as_ttnn",
        action="store_true",
        help="make `import ttnn` give ttnn_ops, and supply TTNN's device fixtures",
    )
    # Every pytest run loads this plug-in, and many projects have a --backend of their own.
    group.addoption(
        "--ttnn-backend",
        dest="ttnn_ops_backend",
        metavar="NAME",
        help="the back end of devices that name none: cpu or cuda",
    )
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


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A conftest may import ttnn, and is loaded before pytest_configure.
    if early_config.known_args_namespace.ttnn_ops_as_ttnn:
        from ttnn_ops.namespaces import stand_in_for_ttnn

        stand_in_for_ttnn()


def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    if options.ttnn_ops_backend:
        from ttnn_ops.device.backends import choose_backend

        try:
            choose_backend(options.ttnn_ops_backend)
        except ValueError as error:
            raise pytest.UsageError(str(error)) from None
    if options.ttnn_ops_as_ttnn:
        from ttnn_ops.namespaces import stand_in_for_ttnn

        stand_in_for_ttnn()
        config.pluginmanager.register(TtnnFixtures())
        for marker in ("use_module_device", "requires_fast_runtime_mode_off"):
            config.addinivalue_line("markers", f"{marker}: TTNN's marker; it has no effect here")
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


class TtnnFixtures:
    """The fixtures that TTNN's tests expect. A conftest's own fixtures take precedence."""

    @pytest.fixture
    def device_params(self, request: pytest.FixtureRequest) -> dict[str, Any]:
        """Hardware settings for the device, which have no effect."""
        return getattr(request, "param", {})

    @pytest.fixture
    def device(self, device_params: dict[str, Any]) -> Iterator[Any]:
        """An open device, which is also the default device."""
        import ttnn_ops

        with ttnn_ops.manage_device() as opened:
            ttnn_ops.SetDefaultDevice(opened)
            yield opened

    @pytest.fixture
    def mesh_device(
        self, request: pytest.FixtureRequest, device_params: dict[str, Any]
    ) -> Iterator[Any]:
        """An open mesh. An indirect parameter is its shape, or a number of devices."""
        import ttnn_ops

        given = getattr(request, "param", None)
        shape = None if given is None else ttnn_ops.MeshShape(given)
        count = ttnn_ops.get_num_devices() if shape is None else shape.mesh_size()
        # A back end that cannot open at all is an error, and not a reason to skip.
        backend = ttnn_ops.open_device().backend
        try:
            backend.check_device(count - 1)
        except ttnn_ops.ArgumentError as error:
            pytest.skip(f"the test needs {count} devices: {error}")
        with ttnn_ops.create_mesh_device(shape) as mesh:
            ttnn_ops.SetDefaultDevice(mesh)
            yield mesh

    @pytest.fixture
    def reset_seeds(self) -> None:
        """Seed torch, numpy and random."""
        import numpy
        import torch

        for seed in (torch.manual_seed, numpy.random.seed, random.seed):
            seed(0)

    @pytest.fixture
    def function_level_defaults(self, reset_seeds: None) -> None:
        """Seed torch, numpy and random."""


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
