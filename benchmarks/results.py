"""Saved results: sections of rows, which later runs replace one by one."""

import dataclasses
import json
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch

Row = TypeVar("Row")
_SAVE_SECONDS = 10


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        saved = json.loads(path.read_text()) if path.exists() else {}
        self.machine: dict[str, Any] = saved.get("machine", {})
        self._sections: dict[str, dict[str, Any]] = saved.get("sections", {})
        self._changes: dict[tuple[str, str], Any] = {}
        self._saved_at = time.monotonic()

    def rows(self, section: str, kind: type[Row]) -> dict[str, Row]:
        return {key: kind(**row) for key, row in self._sections.get(section, {}).items()}

    def put(self, section: str, key: str, row: Any) -> None:
        """Add a dataclass, in place of any row with this key."""
        fields = self._changes[section, key] = dataclasses.asdict(row)
        self._sections.setdefault(section, {})[key] = fields
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        """Write this run's rows over what the file holds by now."""
        sections = Results(self.path)._sections
        for (section, key), fields in self._changes.items():
            sections.setdefault(section, {})[key] = fields
        staged = self.path.with_suffix(".partial.json")
        staged.write_text(json.dumps({"machine": self.machine, "sections": sections}))
        staged.replace(self.path)
        self._saved_at = time.monotonic()


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())} ({torch.backends.cpu.get_cpu_capability()})"


@contextmanager
def recording(path: Path, backend: str) -> Iterator[Results]:
    """Open a file of results for a run on this machine, and save it however the run ends."""
    results = Results(path)
    machine = {
        "backend": backend,
        "processor": torch.cuda.get_device_name() if backend == "cuda" else _processor(),
        "threads": torch.get_num_threads(),
        "torch": torch.__version__,
    }
    if results.machine not in ({}, machine):
        raise SystemExit(
            f"{path} holds results from {results.machine}, and this run is on {machine}; "
            "name another file with --results"
        )
    results.machine = machine
    try:
        yield results
    finally:
        results.save()
