"""What a run was asked to do. It is stored with the run and sent to its workers."""

import dataclasses
import json
import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from sweeps.grid import Grid, Vector
from sweeps.selection import MAX_COMBINATIONS, restrict, select
from sweeps.sources import RECORDING, find_grids, is_file
from ttnn_ops.device.backends import default_backend
from ttnn_ops.namespaces import stand_in_for_ttnn

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True)
class Request:
    targets: Sequence[str]
    suite: str = "full"
    where: Sequence[str] = ()
    limit: int | None = None
    seed: int = 0
    #: Ids to run, of those that the above select; all of them if empty.
    vectors: Sequence[str] = ()
    backend: str = field(default_factory=default_backend)
    candidates: Sequence[str] = ()
    timeout: float = DEFAULT_TIMEOUT
    perf: bool = False
    as_ttnn: bool = False
    #: The folder that paths and candidates are relative to.
    folder: str = field(default_factory=os.getcwd)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @staticmethod
    def from_json(text: str) -> "Request":
        return Request(**json.loads(text))

    def grids(self) -> list[Grid]:
        if self.as_ttnn:
            stand_in_for_ttnn()
        return find_grids(self.targets)

    def select(self, grids: Sequence[Grid]) -> Iterator[Vector]:
        wanted = set(self.vectors)
        titles = {each.rpartition("-")[0] for each in wanted}
        # A sample depends on all of the grids, so only a whole suite can pass some over.
        kept = [grid for grid in grids if not wanted or self.limit or grid.title in titles]
        vectors = select(restrict(kept, self.where), self.suite, self.limit, self.seed)
        return _only(vectors, wanted) if wanted else vectors

    def rerun_command(self, vector_id: str, grids: Collection[Grid]) -> str:
        """Return the command that runs one vector again, with no need of stored results."""
        title = vector_id.rpartition("-")[0]
        # A vector of a grid that is too large to search is found by drawing the same sample.
        sampled = sum(grid.size for grid in grids if grid.title == title) > MAX_COMBINATIONS
        words = ["python", "-m", "sweeps", "run", *["--as-ttnn"] * self.as_ttnn]
        for target in self.targets if sampled or any(map(is_file, self.targets)) else [title]:
            words += (
                ["--from", target.removeprefix(RECORDING)]
                if target.startswith(RECORDING)
                else [target]
            )
        options = [("--vector", vector_id), *(("--candidate", each) for each in self.candidates)]
        names = ["backend", "timeout", *(["suite", "limit", "seed"] if sampled else [])]
        # The command must also work where the environment names no back end.
        defaults = Request((), backend="cpu" if default_backend() == "cpu" else "")
        options += [
            (f"--{n}", str(getattr(self, n)))
            for n in names
            if getattr(self, n) != getattr(defaults, n)
        ]
        options += [("--where", each) for each in self.where if sampled]
        return shlex.join([*words, *(word for option in options for word in option)])


def _only(vectors: Iterator[Vector], wanted: set[str]) -> Iterator[Vector]:
    for vector in vectors:
        if vector.id in wanted:
            wanted.remove(vector.id)
            yield vector
            if not wanted:
                return
