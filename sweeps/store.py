"""The results file: SQLite, which several runs may write at once."""

import contextlib
import json
import os
import platform
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import ttnn_ops
from sweeps.outcome import STATUSES, Outcome
from sweeps.request import Request
from ttnn_ops import ArgumentError

DEFAULT_PATH = Path(".sweeps", "results.sqlite")
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"ttsw")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, started TEXT NOT NULL, finished TEXT,
    request TEXT NOT NULL, environment TEXT NOT NULL
);
CREATE TABLE results (
    run INTEGER NOT NULL REFERENCES runs, vector TEXT NOT NULL, op TEXT NOT NULL,
    grid TEXT NOT NULL, parameters TEXT NOT NULL, inputs TEXT NOT NULL, status TEXT NOT NULL,
    reason TEXT NOT NULL, on_device INTEGER NOT NULL, pcc REAL, seconds REAL, torch_seconds REAL,
    UNIQUE (run, vector)
);
PRAGMA journal_mode = WAL;
"""


class Run(NamedTuple):
    id: int
    started: str
    finished: str | None
    request: Request
    environment: dict[str, Any]


class Result(NamedTuple):
    vector: str
    op: str
    grid: str
    parameters: dict[str, Any]
    #: The shape, dtype and kind of data of the first few tensors.
    inputs: list[Any]
    outcome: Outcome


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _environment() -> dict[str, Any]:
    commit = None
    with contextlib.suppress(OSError):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        commit = subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    from ttnn_ops.device.cpu.target import host_target

    return {
        "commit": commit,
        "ttnn_ops": ttnn_ops.__version__,
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in ("torch", "llvmlite", "numpy")},
        "machine": f"{platform.platform()}, {host_target().cpu}, {os.cpu_count()} cores",
    }


def _create(path: Path) -> None:
    """Make the file whole and then give it its name, so that a second run never sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path == DEFAULT_PATH:
        (path.parent / ".gitignore").write_text("*\n")
    with tempfile.TemporaryDirectory(dir=path.parent) as staging:
        with contextlib.closing(sqlite3.connect(Path(staging, "new"))) as database:
            database.executescript(_SCHEMA)
        with contextlib.suppress(FileExistsError):
            os.link(Path(staging, "new"), path)


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        if create and path.is_file() and not path.stat().st_size:
            path.unlink()
        if create and not path.exists():
            _create(path)
        if not path.is_file():
            raise ArgumentError(f"there are no results at {path}; run a sweep first")
        self.path, self._database = path, sqlite3.connect(path, timeout=60)
        try:
            kind, version = (
                self._one(f"PRAGMA {name}") for name in ("application_id", "user_version")
            )
        except sqlite3.DatabaseError as error:
            raise ArgumentError(f"{path} is not a results file: {error}") from None
        if kind != _APPLICATION_ID:
            raise ArgumentError(f"{path} is a database, but not a results file")
        if version != VERSION:
            raise ArgumentError(
                f"{path} has format version {version}; this release reads version {VERSION}"
            )
        self._database.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._database.close()

    def _one(self, query: str, *values: Any) -> Any:
        row = self._database.execute(query, values).fetchone()
        return row and row[0]

    def begin(self, request: Request) -> Run:
        with self._database:
            values = (_now(), request.to_json(), json.dumps(_environment()))
            cursor = self._database.execute("INSERT INTO runs VALUES (NULL, ?, NULL, ?, ?)", values)
        return self.run(cursor.lastrowid)

    def finish(self, run: Run) -> None:
        with self._database:
            self._database.execute("UPDATE runs SET finished = ? WHERE id = ?", (_now(), run.id))

    def runs(self) -> Iterator[Run]:
        """Yield the runs, the latest first."""
        rows = self._database.execute("SELECT * FROM runs ORDER BY id DESC").fetchall()
        for number, started, finished, request, environment in rows:
            yield Run(
                number, started, finished, Request.from_json(request), json.loads(environment)
            )

    def run(self, number: int | None = None) -> Run:
        """Return a run by its number, or the latest."""
        for run in self.runs():
            if number in (None, run.id):
                return run
        raise ArgumentError(f"{self.path} has no run{'s' if number is None else f' {number}'}")

    def add(self, run: Run, results: Iterable[Result]) -> None:
        rows = (
            (
                run.id,
                *each[:3],
                json.dumps(each.parameters),
                json.dumps(each.inputs),
                *_storable(each.outcome),
            )
            for each in results
        )
        with self._database:
            self._database.executemany(
                f"INSERT OR IGNORE INTO results VALUES ({'?, ' * 11}?)", rows
            )

    def find(self, run: Run, vector: str) -> Result | None:
        query = "SELECT * FROM results WHERE run = ? AND vector = ?"
        row = self._database.execute(query, (run.id, vector)).fetchone()
        return row and _result(row)

    def results(self, run: Run, statuses: Sequence[str] = STATUSES) -> Iterator[Result]:
        marks = ", ".join("?" * len(statuses))
        query = f"SELECT * FROM results WHERE run = ? AND status IN ({marks}) ORDER BY vector"
        return map(_result, self._database.execute(query, (run.id, *statuses)))

    def counts(self, run: Run) -> dict[str, dict[str, int]]:
        """Return, for each op, how many vectors have each status and how many ran on the device."""
        query = (
            "SELECT op, status, COUNT(*), SUM(on_device) FROM results WHERE run = ? GROUP BY 1, 2"
        )
        counts: dict[str, dict[str, int]] = {}
        for op, status, count, on_device in self._database.execute(query, (run.id,)):
            row = counts.setdefault(op, dict.fromkeys((*STATUSES, "on_device"), 0))
            row[status] = count
            row["on_device"] += on_device
        return counts

    def totals(self, run: Run) -> dict[str, int]:
        rows = self.counts(run).values()
        return {name: sum(row[name] for row in rows) for name in (*STATUSES, "on_device")}


def _storable(outcome: Outcome) -> Outcome:
    """A reason is a user's text: of any length, and perhaps with lone surrogates."""
    return outcome._replace(reason=outcome.reason[:2000].encode(errors="replace").decode())


def _result(row: Sequence[Any]) -> Result:
    _, vector, op, grid, parameters, inputs, status, reason, on_device, *numbers = row
    outcome = Outcome(status, reason, bool(on_device), *numbers)
    return Result(vector, op, grid, json.loads(parameters), json.loads(inputs), outcome)
