"""The real BERT of the example: right, free of false alarms, and blamed correctly."""

import contextlib
import linecache

import pytest
import torch

import ttnn_ops as ops
from examples import bert
from tests.commands import ROOT, python
from tests.torch_kernels import KERNELS

NARROWED = {"encoder.layer.2.output.dense.weight": ops.bfloat4_b}


@pytest.fixture(scope="module")
def loaded():
    return bert.load(bert.SENTENCES)


def source_line(suspect):
    path, _, line = suspect.location.rpartition(":")
    return linecache.getline(path, int(line))


def test_the_example_runs_clean_and_agrees_with_transformers():
    output, _ = python(
        ROOT, "-m", "ttnn_ops", "run", "--enable-debug-decorator", "examples/bert.py"
    )
    assert float(output.split("float32: ")[1].split()[0]) >= 0.999
    assert "0 failed, 0 unchecked" in output


def test_fused_attention_gives_the_same_states(loaded, device):
    model, ids, mask = loaded
    plain, fused = (kind(model, device, ops.float32) for kind in (bert.Bert, bert.FusedBert))
    assert ops.compare(plain(ids, mask).to_torch(), fused(ids, mask).to_torch()).pcc > 0.999999


@pytest.mark.parametrize("dtype", [ops.float32, ops.bfloat8_b, ops.bfloat4_b], ids=str)
def test_our_kernels_raise_no_alarm_in_any_dtype(dtype, loaded, device):
    model, ids, mask = loaded
    # A block cannot hold an infinity beside finite values, so nothing is masked here.
    with ops.enable_debug_decorator(summary=False) as report:
        bert.Bert(model, device, dtype)(ids, torch.ones_like(mask))
    assert len(report.records) > 100 and all(record.passed for record in report.records)


@pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")
@pytest.mark.parametrize("dtype", [ops.bfloat16, ops.float32], ids=str)
def test_torchs_kernels_raise_no_alarm(dtype, loaded, device):
    model, ids, mask = loaded
    with contextlib.ExitStack() as stack:
        for name, kernel in KERNELS.items():
            stack.enter_context(ops.use_candidate(name, kernel))
        report = stack.enter_context(ops.enable_debug_decorator(summary=False))
        bert.Bert(model, device, dtype)(ids, mask)
    assert sum(record.passed is True for record in report.records) > 100


def test_blame_ranks_a_bad_kernel_first(loaded, device):
    model, ids, mask = loaded
    encoder = bert.Bert(model, device)
    with ops.use_candidate(ops.softmax, lambda x, dim: torch.softmax(1.1 * x, dim)):
        result = ops.blame(lambda: encoder(ids, mask))
    assert (result[0].op, result[0].cause) == ("softmax", "kernel")
    assert "softmax(" in source_line(result[0]) and result[0].share > 0.9
    assert result.runs < result.calls / 4


def test_blame_ranks_a_narrow_weight_first(loaded, device):
    model, ids, mask = loaded
    result = ops.blame(lambda: bert.Bert(model, device, weight_dtypes=NARROWED)(ids, mask))
    assert (result[0].op, result[0].cause, result[0].dtype) == ("from_torch", "dtype", "bfloat4_b")
    assert result[0].share > 0.8
    assert str(result[0]).startswith("the bfloat4_b weight at ") and "[1536, 384]" in str(result[0])


def test_blame_finds_a_narrow_weight_that_was_made_before_the_run(loaded, device):
    model, ids, mask = loaded
    encoder = bert.Bert(model, device, weight_dtypes=NARROWED)
    first = ops.blame(lambda: ops.to_torch(encoder(ids, mask)))[0]
    assert (first.cause, first.dtype) == ("dtype", "bfloat4_b")
    assert "linear(" in source_line(first) and "estimated" in str(first)
