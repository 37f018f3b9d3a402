"""``python -m sweeps``, as users run it."""

import contextlib
import csv
import json
import re
import shlex
import shutil
import signal
import sqlite3
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from sweeps.store import Store
from tests.commands import python, start, sweeps, wait_until, write

GRID = """
    import ttnn_ops
    from sweeps import Input, call, sweep

    @sweep(ttnn_ops.relu, width=range(1, 65), rows=[3, 50])
    def widths(width, rows):
        return call(Input((rows, width), ttnn_ops.float32))
"""
CANDIDATES = """
    import ctypes, os, signal, time

    def wild(x):
        print("noise")
        width = x.shape[1] if len(x) == 3 else 0
        if width == 7: ctypes.string_at(0)
        if width == 8: os.abort()
        if width == 20: os.kill(os.getpid(), signal.SIGKILL)
        if width == 21: raise SystemExit(0)
        if width == 40: ctypes.PyDLL(None).sleep(1000)
        return x.relu()

    def no_tail(x):
        result = x.relu()
        result[..., x.shape[-1] // 16 * 16:] = -1
        return result

    def slow(x):
        time.sleep(0.01)
        return x.relu()

    def gated(x):
        while x.shape[1] > 32 and not os.path.exists("go"):
            time.sleep(0.05)
        return x.relu()

    def rude(x):
        raise ValueError("<b>\\x00&")
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "grid.py", GRID)
    write(tmp_path / "mine.py", CANDIDATES)
    return tmp_path


def stored(folder, run=1):
    path = folder / ".sweeps" / "results.sqlite"
    if not path.exists():
        return []
    with contextlib.closing(Store(path)) as store:
        return [each for found in store.runs() if found.id == run for each in store.results(found)]


def run_grid(folder, candidate, *options, status=0):
    return sweeps(
        folder, "run", "grid.py", "--candidate", f"relu=mine:{candidate}", *options, status=status
    )


def run_printed(folder, command, status):
    return python(folder, *shlex.split(command)[1:], status=status)[0]


def assert_all_end(processes):
    wait_until(lambda: not any(map(is_running, processes)), 30)


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_crashes_and_hangs_mark_exactly_their_vectors(folder):
    counts = run_grid(folder, "wild", "--timeout", "3", status=1)
    assert [counts[name] for name in ("passed", "failed", "crashed", "timed_out")] == [123, 0, 4, 1]
    marked = {
        each.parameters["width"]: each.outcome.status
        for each in stored(folder)
        if each.outcome.status != "passed"
    }
    assert marked == dict.fromkeys([7, 8, 20, 21], "crashed") | {40: "timed_out"}


def test_failures_are_grouped_rerun_and_shrunk(folder):
    output, _ = python(
        folder, "-m", "sweeps", "run", "grid.py", "--candidate", "relu=mine:no_tail", status=1
    )
    assert "all 120 have a width that is not a multiple of 16" in output
    assert "0 passed, 1 failed" in run_printed(folder, re.search("rerun: +(.*)", output)[1], 1)
    again = sweeps(folder, "run", "--failed", status=1)
    assert (again["failed"], again["passed"]) == (120, 0)
    largest = next(each for each in stored(folder) if each.parameters == {"width": 63, "rows": 50})
    shrunk, _ = python(folder, "-m", "sweeps", "shrink", largest.vector)
    assert "From 3,150 input elements to 1:" in shrunk
    assert "is -1 where 0 is expected" in run_printed(
        folder, re.search("rerun: (.*)", shrunk)[1], 1
    )


def test_results_diff_report_and_exports(folder):
    few = ("--where", "width=16", "--where", "width=17", "--perf")
    assert sweeps(folder, "run", "grid.py", *few)["speed"]["relu"] > 0
    run_grid(folder, "no_tail", *few, status=1)
    run_grid(folder, "slow", *few)
    run_grid(folder, "rude", *few, "--junit", "out/junit.xml", status=1)
    assert len(sweeps(folder, "diff", "1", "2", status=1)["new_failures"]) == 2
    assert len(sweeps(folder, "diff", "2", "3")["fixes"]) == 2
    assert len(sweeps(folder, "diff", "1", "3")["slow_downs"]) == 4
    runs = sweeps(folder, "results")
    assert [run["failed"] for run in runs] == [4, 0, 2, 0] and {
        "commit",
        "torch",
        "machine",
    } <= set(runs[0]["environment"])
    assert len(ElementTree.parse(folder / "out/junit.xml").findall(".//failure")) == 4
    python(folder, "-m", "sweeps", "report", "-o", "page.html")
    page = (folder / "page.html").read_text()
    assert "&lt;b&gt;" in page and "Pass rate by parameter" in page and "http" not in page


def test_modules_in_ttnns_forms(folder):
    write(
        folder / "old.py",
        """
        import torch, ttnn
        parameters = {"width": [1, 2, 3, 4, 5], "dtype": [ttnn.bfloat16]}
        def skip(width, **_): return width == 1, "=SUM(A1)"
        def is_expected_to_fail(width, **_): return width in (2, 3), "a known fault"
        def run(width, dtype, *, device):
            ttnn.relu(ttnn.from_torch(torch.randn(width), dtype, device=device))
            return width not in (2, 4), "0.5"
        """,
    )
    write(
        folder / "new.py",
        """
        import random
        print("loading")
        parameters = {"nightly": {"size": [random.random() for _ in range(3)]}}
        parameters["weekly"] = {"size": [2, 3]}
        def invalidate_vector(test_vector): return test_vector["size"] == 3, "too large"
        def run(size, *, device): return [(size < 1, "message"), 100]
        """,
    )
    counts = sweeps(folder, "run", "old.py", "new.py", "--as-ttnn", status=1)
    assert [counts[name] for name in ("passed", "failed", "skipped", "xfailed", "on_device")] == [
        4,
        3,
        2,
        1,
        4,
    ]
    python(folder, "-m", "sweeps", "results", "--csv", "out.csv")
    with (folder / "out.csv").open(encoding="utf-8-sig") as file:
        assert "'=SUM(A1)" in [row["reason"] for row in csv.DictReader(file)]


def test_a_recording_sweeps_exactly_the_models_distinct_calls(folder):
    write(
        folder / "model.py",
        """
        import torch, ttnn_ops as ttnn
        device = ttnn.open_device()
        table = ttnn.from_torch(torch.randn(5, 8), ttnn.bfloat8_b, device=device)
        for ids in ([0, 1], [4, 2], [3]):
            x = ttnn.embedding(ttnn.from_torch(torch.tensor(ids), device=device), table)
            ttnn.linear(x * 0.5, table, transpose_b=True, activation="gelu", core_grid=object())
        """,
    )
    python(folder, "-m", "ttnn_ops", "run", "--record", "calls.json", "model.py")
    counts = sweeps(folder, "run", "--from", "calls.json")
    assert counts["passed"] == counts["on_device"] == 6


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_an_ended_run_leaves_no_process_and_resumes(ending, folder):
    with start(
        folder, "-m", "sweeps", "run", "grid.py", "--candidate", "relu=mine:gated"
    ) as runner:
        wait_until(lambda: stored(folder))
        children = psutil.Process(runner.pid).children(recursive=True)
        runner.send_signal(ending)
        assert runner.wait(60) == (130 if ending == signal.SIGINT else -ending)
    assert len(children) >= 2 and 0 < len(stored(folder)) < 128
    assert_all_end(children)
    (folder / "go").touch()
    counts = sweeps(folder, "run", "--resume")
    assert (counts["run"], counts["passed"]) == (1, 128) and len(
        {each.vector for each in stored(folder)}
    ) == 128


def test_two_runs_share_one_results_file(folder):
    runners = [
        start(folder, "-m", "sweeps", "run", "grid.py", "--json", "--workers", "1")
        for _ in range(2)
    ]
    counts = [json.loads(runner.communicate(timeout=300)[0]) for runner in runners]
    assert {(each["run"], each["passed"]) for each in counts} == {(1, 128), (2, 128)}


def test_a_dask_worker_killed_mid_run_loses_nothing(folder):
    dask, quiet = Path(sys.executable).with_name("dask"), {"stdout": None, "stderr": None}
    local = ("--host", "127.0.0.1", "--scheduler-file", "scheduler.json", "--no-dashboard")
    with contextlib.ExitStack() as stack:

        def launch(*arguments, **options):
            process = stack.enter_context(start(folder, *arguments, **options))
            stack.callback(process.kill)
            return process

        launch(
            dask, "scheduler", *local, "--port", "0", "--dashboard-address", "127.0.0.1:0", **quiet
        )
        worker_options = ("--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0")
        workers = [
            psutil.Process(launch(dask, "worker", *local, *worker_options, **quiet).pid)
            for _ in range(2)
        ]
        wait_until(
            lambda: (
                (folder / "scheduler.json").exists()
                and (folder / "scheduler.json").read_text().endswith("}")
            )
        )
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        runner = launch(
            "-m",
            "sweeps",
            "run",
            "grid.py",
            "--candidate",
            "relu=mine:gated",
            "--scheduler",
            address,
            "--json",
        )
        # A worker with a grandchild has begun its vectors, and the gate keeps the run unfinished.
        wait_until(lambda: any(each.children() for worker in workers for each in worker.children()))
        victim = next(
            worker for worker in workers if any(each.children() for each in worker.children())
        )
        orphans = victim.children(recursive=True)
        victim.kill()
        (folder / "go").touch()
        output, errors = runner.communicate(timeout=300)
    assert runner.returncode == 0, errors
    assert json.loads(output)["passed"] == len(stored(folder)) == 128
    assert_all_end(orphans)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sofmax"], "did you mean softmax"),
        (["relu", "--candidate", "relu=absent:f"], "No module named 'absent'"),
        (["relu", "--backend", "tpu"], "backend is 'tpu'"),
        (["relu", "--vector", "relu-000"], "no vector relu-000"),
        (["relu", "--results", "mine.py"], "not a results file"),
    ],
)
def test_bad_input_gets_one_clear_error(arguments, message, folder):
    before = (folder / "mine.py").read_text()
    output, errors = python(folder, "-m", "sweeps", "run", *arguments, "--json", status=2)
    assert message in errors and "Traceback" not in errors and not output
    assert (folder / "mine.py").read_text() == before


def test_a_version_1_results_file_still_opens(tmp_path):
    path = tmp_path / "results.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parent / "results_v1.sql").read_text())
    with contextlib.closing(Store(path)) as store:
        assert store.run().request.targets == ["relu"]
        assert [each.outcome.status for each in store.results(store.run())] == ["passed"] * 2
    newer = shutil.copy(path, tmp_path / "newer.sqlite")
    with contextlib.closing(sqlite3.connect(newer)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(ValueError, match="format version 99"):
        Store(newer)
