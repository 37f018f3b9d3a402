"""No planted fault gets through, and no right kernel raises an alarm."""

import linecache

import pytest
import torch

import ttnn_ops as ops
from sweeps import testing
from sweeps.inputs import make_arguments
from tests.faults import FAULTS, examine

each_fault = pytest.mark.parametrize("planted", FAULTS, ids=lambda planted: planted.name)


def test_the_catalogue_is_large_enough():
    assert len({planted.name for planted in FAULTS}) >= 30


@each_fault
def test_the_debug_decorator_names_the_op_and_the_line(planted, device):
    record = examine(planted, device)
    assert (record.op, record.passed) == (planted.op.name, False)
    path, _, line = record.location.rpartition(":")
    assert "the planted call" in linecache.getline(path, int(line))


@each_fault
def test_the_same_call_passes_without_the_fault(planted, device):
    assert examine(planted._replace(kernel=ops.get_golden_function(planted.op)), device).passed
    args, kwargs = make_arguments(planted.example, device, 0)
    with ops.enable_debug_decorator(summary=False) as report:
        planted.op(*args, **kwargs)
    assert report.records[0].passed


@each_fault
def test_the_sweep_catches_it(planted, device):
    def caught(vector):
        with ops.use_candidate(planted.op, planted.kernel):
            outcome = testing.judge(vector, device)
        # An exception from an argument that the planted kernel mishandles is not the fault.
        by_accident = (
            outcome.reason.startswith("raised") and "candidate returned" not in outcome.reason
        )
        if outcome.status != "failed" or by_accident:
            return False
        with ops.use_candidate(planted.op, ops.get_golden_function(planted.op)):
            return testing.judge(vector, device).status == "passed"

    assert any(map(caught, testing.vectors(planted.op.name, suite="full")))


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("result times 2", "constant scale of the reference: 2"),
        ("100 times the result, plus 7", "100 * reference +7"),
        ("tail of each row skipped", "only the last 8 columns are wrong"),
        ("one row of 8,192 zero", "only the last row is wrong"),
        ("one column doubled", "only the last column is wrong"),
        ("one NaN", "one element is wrong"),
        ("output transposed", "transposed"),
        ("all zeros on tiny data", "all zeros"),
    ],
)
def test_the_pattern_is_named(name, pattern, device):
    (planted,) = [each for each in FAULTS if each.name == name]
    assert pattern in examine(planted, device).pattern


def test_unwritten_elements_and_input_writes_are_named(device):
    reasons = {planted.name: examine(planted, device).reason for planted in FAULTS}
    assert "512 of them never written" in reasons["tail of each row skipped"]
    assert "wrote to its input input_tensor" in reasons["input overwritten"]
    assert "truncated" in reasons["truncation for rounding"]


def test_torch_gives_nan_for_gelu_of_infinity_and_we_do_not(put):
    assert ops.to_torch(ops.gelu(put([torch.inf, -torch.inf]))).tolist() == [torch.inf, 0]
