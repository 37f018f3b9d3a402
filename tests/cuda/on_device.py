"""Tests that need a CUDA device: a GPU, or Triton's interpreter.

The interpreter must be chosen before Triton is imported, so ``test_back_end.py`` runs this file in
a process of its own.
"""

import pytest
import torch

import ttnn_ops as ops
from sweeps import testing
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.device.cuda.graph import CudaGraph
from ttnn_ops.registry.capture import capture
from ttnn_ops.registry.plan import Plan

# One op for each kernel, and for each part of the arithmetic.
SAMPLE = (
    *("gelu", "sin", "gcd", "round", "typecast", "transpose", "concat", "where", "tril", "arange"),
    *("sum", "max", "prod", "std", "argmax", "cumsum", "softmax", "layer_norm", "normalize_hw"),
    *("linear", "conv2d", "max_pool2d", "avg_pool2d", "embedding", "gather", "update_cache"),
    *("scatter", "group_norm", "mse_loss", "rms_norm_pre_all_gather"),
    "transformer.scaled_dot_product_attention",
    "transformer.paged_scaled_dot_product_attention_decode",
)


@pytest.fixture
def device():
    with ops.manage_device(backend="cuda") as opened:
        yield opened


@pytest.mark.parametrize("name", SAMPLE)
def test_a_sample_of_the_smoke_sweeps(name, device):
    vectors = testing.vectors(name)
    outcomes = [testing.assert_passes(each, device) for each in vectors[:: len(vectors) // 3]]
    assert any(outcome.on_device for outcome in outcomes)


def lookup(device, indices):
    table = ops.from_torch(torch.ones(5, 3), device=device)
    ops.embedding(ops.from_torch(torch.tensor([indices]), ops.int32, device=device), table)


def write_at(device, position):
    cache = ops.from_torch(torch.ones(1, 1, 4, 8), device=device)
    row = ops.from_torch(torch.zeros(1, 1, 1, 8), device=device)
    try:
        ops.update_cache(cache, row, position)
    finally:
        assert ops.to_torch(cache).min() == 1


@pytest.mark.parametrize(
    ("call", "bad"), [(lookup, [1, 2**31 - 1, -7]), (lookup, [0, -1]), (write_at, 4)]
)
def test_a_bad_index_gets_the_error_of_the_cpu(call, bad, device):
    messages = []
    for each in (device, ops.open_device(backend="cpu")):
        with pytest.raises(IndexError) as caught:
            call(each, bad)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_guards_catch_a_write_past_the_end(device):
    def overrun(plan, program):
        program.fill(program.write().crop([9]), 1)

    plan, faults = Plan(TensorSpec((8,), DataType.FLOAT32, device=device), None), []
    device.backend.build(overrun, plan, 0).run_guarded([], faults)
    assert faults == ["the kernel wrote past the end of a buffer"]


def test_a_new_shape_or_scalar_compiles_nothing(put, monkeypatch):
    import triton

    ops.add(put(torch.ones(3, 50)), 2.0)
    monkeypatch.delattr(triton, "jit")
    assert ops.to_torch(ops.add(put(torch.ones(7, 301)), 5.0)).unique().tolist() == [6]


@pytest.mark.parametrize("dtype", [ops.bfloat16, ops.bfloat8_b], ids=str)
def test_a_graph_replays_fused_work_on_new_inputs(dtype, put, device, monkeypatch):
    table, weight = put(torch.randn(9, 32)), put(torch.randn(32, 32), dtype)
    filters, bias = put(torch.randn(32, 32, 1, 1)), put(torch.randn(32))
    runs, run = [], CudaGraph.run
    monkeypatch.setattr(CudaGraph, "run", lambda *given: runs.append(1) or run(*given))

    def model(ids, gate):
        x = ops.embedding(ids, table)
        y = ops.tanh(ops.linear(x, weight, bias=bias) * gate + x)
        image = ops.reshape(ops.softmax(y, -1), (1, 2, 3, 32))
        sizes = {"input_height": 2, "input_width": 3, "kernel_size": (1, 1), "batch_size": 1}
        z = ops.conv2d(
            input_tensor=image, weight_tensor=filters, in_channels=32, out_channels=32, **sizes
        )
        return [ops.relu(z + ops.reshape(y, z.shape)), ops.clone(y), ops.clone(gate)]

    def inputs(first):
        return [put(torch.arange(first, first + 6)[None], ops.int32), put(torch.randn(1, 6, 1))]

    replay, _ = capture(device, model, inputs(0))
    given = [inputs(1), inputs(3)]
    results = [replay(each) for each in given]
    assert len(runs) == 2
    for each, found in zip(given, results, strict=True):
        for expected, result in zip(model(*each), found, strict=True):
            torch.testing.assert_close(ops.to_torch(result), ops.to_torch(expected))
    with pytest.raises(IndexError, match=r"embedding: .* holds index 9"):
        replay(inputs(4))
    assert replay(given[0])[0].to_list() == results[0][0].to_list()


def test_many_tasks_and_stretches(put):
    """The interpreter's sweeps mostly fit one tile."""
    with ops.enable_debug_decorator(summary=False) as report:
        ops.matmul(
            put(torch.randn(130, 150), ops.bfloat16), put(torch.randn(150, 70), ops.bfloat16)
        )
        ops.mean(put(torch.randn(1, 33000)))
        ops.min(put(torch.randn(1100, 3)), 0)
        ops.cumsum(put(torch.randn(2, 4200)), 1)
        ops.permute(put(torch.randn(2, 70, 40)), (0, 2, 1))
    assert len(report.records) == 5 and all(record.passed for record in report.records)
