"""A transformer block whose heads and hidden units are cut across a mesh, and its batch too."""

import pytest
import torch

import ttnn_ops as ttnn
from ttnn_ops.debug import reproducer

BATCH, TOKENS, WIDTH, HEADS, HIDDEN = 2, 16, 128, 4, 256
HEAD = WIDTH // HEADS
meshes = pytest.mark.parametrize("mesh", [(1, 2), (2, 4)], indirect=True, ids=str)


def make_weights():
    shapes = {
        **dict.fromkeys(["query", "key", "value", "out"], (WIDTH, WIDTH)),
        "gate": (WIDTH, HIDDEN),
        "up": (WIDTH, HIDDEN),
        "down": (HIDDEN, WIDTH),
    }
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    return weights | {"norm": torch.rand(1, WIDTH) + 0.5}


def cut(spread, weights):
    """Cut by output columns, except where a product's inner dimension is the one that is cut."""
    return {
        name: spread(values, columns=0 if name in ("out", "down") else 1)
        for name, values in weights.items()
    }


def attention(x, w):
    def heads(name):
        projected = ttnn.linear(x, w[name])
        return ttnn.permute(ttnn.reshape(projected, (x.shape[0], TOKENS, -1, HEAD)), (0, 2, 1, 3))

    mixed = ttnn.transformer.scaled_dot_product_attention(*map(heads, ("query", "key", "value")))
    return ttnn.linear(ttnn.transformer.concatenate_heads(mixed), w["out"])


def mlp(x, w):
    return ttnn.linear(ttnn.silu(ttnn.linear(x, w["gate"])) * ttnn.linear(x, w["up"]), w["down"])


def whole_block(x, w):
    x = x + attention(x, w)
    return x + mlp(ttnn.rms_norm(x, weight=w["norm"]), w)


def parallel_block(x, w):
    part = ttnn.mesh_partition(x, -1, 1) + ttnn.reduce_scatter(attention(x, w), -1, cluster_axis=1)
    stats = ttnn.rms_norm_pre_all_gather(part, dtype=ttnn.float32)
    stats = ttnn.all_gather(stats, -1, cluster_axis=1)
    normed = ttnn.rms_norm_post_all_gather(part, stats, weight=w["norm"])
    x, normed = (ttnn.all_gather(each, -1, cluster_axis=1) for each in (part, normed))
    return x + ttnn.all_reduce(mlp(normed, w), cluster_axis=1)


def first_column(mesh):
    return ttnn.ConcatMesh2dToTensor(mesh, (mesh.shape[0], 1), (0, 1))


@meshes
def test_it_matches_one_device_under_the_debug_decorator(mesh, spread, put):
    x, weights = torch.randn(BATCH, TOKENS, WIDTH), make_weights()
    expected = whole_block(put(x), {name: put(each) for name, each in weights.items()}).to_torch()
    with ttnn.enable_debug_decorator(summary=False) as report:
        result = parallel_block(spread(x, rows=0), cut(spread, weights))
    assert {record.status for record in report.records} == {"passed"}
    assert 0 < report.records[-1].global_relative_error < 1e-5
    columns = result.to_torch(ttnn.ConcatMesh2dToTensor(mesh, mesh.shape, (0, 2))).split(WIDTH, 2)
    assert len(columns) == mesh.shape[1]
    for column in columns:
        torch.testing.assert_close(column, expected, atol=2e-5, rtol=2e-5)


@meshes
def test_a_trace_replays_it_on_new_shards(mesh, spread):
    x, w = spread(torch.randn(BATCH, TOKENS, WIDTH), rows=0), cut(spread, make_weights())
    trace = ttnn.begin_trace_capture(mesh)
    result = parallel_block(x, w)
    ttnn.end_trace_capture(mesh, trace)
    ttnn.copy_host_to_device_tensor(spread(torch.randn(BATCH, TOKENS, WIDTH), rows=0).cpu(), x)
    ttnn.execute_trace(mesh, trace)
    expected = parallel_block(x, w).to_torch(first_column(mesh))
    torch.testing.assert_close(result.to_torch(first_column(mesh)), expected)


def wrong_on(shard):
    """A silu that is wrong on one shard's values alone."""
    marked = shard.to_torch()
    return lambda x: torch.relu(x) if torch.equal(x, marked) else x * x.double().sigmoid().float()


@pytest.mark.parametrize(
    ("mesh", "shard", "name"), [((1, 2), 1, "(0, 1)"), ((2, 4), 6, "(1, 2)")], indirect=["mesh"]
)
def test_a_fault_in_one_shard_is_named(mesh, spread, device, shard, name, tmp_path, capsys):
    x, w = spread(torch.randn(BATCH, TOKENS, WIDTH), rows=0), cut(spread, make_weights())
    faulty = wrong_on(ttnn.get_device_tensors(ttnn.linear(x, w["gate"]))[shard])
    with (
        ttnn.use_candidate(ttnn.silu, faulty),
        ttnn.enable_debug_decorator(None, "record", reproducers=tmp_path) as report,
    ):
        ttnn.all_reduce(mlp(x, w), cluster_axis=1)
    (failure,) = report.failures
    assert (failure.op, failure.shards) == ("silu", (shard,))
    assert f"failed: shard {name}: " in capsys.readouterr().out
    ttnn.write_report(report, tmp_path / "report.html")
    assert f"<p>shard {name}: " in (tmp_path / "report.html").read_text()

    # The reproducer is that shard's call, on one device.
    call, content = reproducer.load(failure.reproducer, device)
    assert content["version"] == 1 and content["reason"].startswith(f"shard {name}")
    with (
        ttnn.use_candidate(ttnn.silu, faulty),
        pytest.raises(ttnn.MismatchError, match="silu"),
        ttnn.enable_debug_decorator(summary=False),
    ):
        call()


def test_a_fault_in_a_collective_is_named_and_saved_with_every_shard(spread, device, tmp_path):
    def misses_a_term(x, cluster_axis):
        total = x.sum(cluster_axis, keepdim=True).expand(x.shape).clone()
        total[0, 3] -= x[0, 0]
        total[1, 1] -= x[1, 0]
        return total

    def check(run):
        with (
            ttnn.use_candidate(ttnn.all_reduce, misses_a_term),
            ttnn.enable_debug_decorator(None, "substitute", reproducers=tmp_path) as report,
        ):
            return run(), report.failures[0]

    x = torch.arange(1.0, 9.0).reshape(2, 4)
    result, failure = check(lambda: ttnn.all_reduce(spread(x, 0, 1), cluster_axis=1))
    assert failure.shards == (3, 5)
    assert failure.reason.startswith("shard (0, 3): ")
    assert failure.reason.endswith("also wrong: shard (1, 1)")
    assert [shard.item() for shard in ttnn.get_device_tensors(result)] == [10] * 4 + [26] * 4
    call, content = reproducer.load(failure.reproducer, device)
    assert (content["version"], content["mesh_shape"]) == (2, [2, 4])
    assert check(call)[1].shards == (3, 5)


@pytest.mark.parametrize("mesh", [(1, 2)], indirect=True)
def test_blame_finds_a_coarse_weight_on_a_mesh(mesh, spread):
    x, weights = torch.randn(BATCH, TOKENS, WIDTH), make_weights()

    def run():
        w = cut(spread, weights)
        w["up"] = spread(weights["up"], columns=1, dtype=ttnn.bfloat4_b)
        return ttnn.all_reduce(mlp(spread(x), w)).to_torch(first_column(mesh))

    first = ttnn.blame(run).suspects[0]
    assert (first.op, first.dtype) == ("from_torch", "bfloat4_b")
