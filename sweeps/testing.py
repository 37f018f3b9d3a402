"""The same vectors as pytest cases.

::

    @pytest.mark.parametrize("vector", vectors("concat"), ids=lambda vector: vector.id)
    def test_concat(vector):
        assert_passes(vector)
"""

import ttnn_ops
from sweeps import trial
from sweeps.grid import Vector, describe
from sweeps.outcome import FAILED, SKIPPED, XFAILED, Outcome
from sweeps.request import Request
from sweeps.sources import find_grids


def vectors(*targets: str, suite: str = "smoke") -> list[Vector]:
    """Return the vectors of ops, families or sweep files."""
    return list(Request(targets, suite).select(find_grids(targets)))


def judge(vector: Vector, device: ttnn_ops.Device) -> Outcome:
    """Run a vector in this process, with whatever candidates are in use."""
    with trial.allowing_fallbacks():
        return trial.run_vector(vector, device, trial.warm_up(vector, device))


def assert_passes(vector: Vector, device: ttnn_ops.Device | None = None) -> Outcome:
    """Run a vector, and fail, skip or xfail the current pytest case as its outcome says."""
    import pytest

    outcome = judge(vector, device or ttnn_ops.open_device())
    if outcome.status == FAILED:
        details = f"{vector.grid.name} {describe(vector.parameters)}"
        pytest.fail(f"{vector.id} ({details}): {outcome.reason}", pytrace=False)
    if outcome.status == SKIPPED:
        pytest.skip(outcome.reason)
    if outcome.status == XFAILED:
        pytest.xfail(outcome.reason)
    return outcome
