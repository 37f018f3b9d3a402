"""A compiled replay, and a write into a tensor's own memory, give what plain calls give."""

import itertools
import random

import pytest
import torch

import ttnn_ops as ttnn
from sweeps import testing
from sweeps.declare import library_grids
from sweeps.inputs import make_arguments
from sweeps.trial import planned_call
from ttnn_ops.core.tensor import store_bytes, wrap
from ttnn_ops.registry.capture import capture
from ttnn_ops.registry.queries import registered_ops
from ttnn_ops.registry.reference import find_tensors, map_tensors

SWEPT = [op for op in registered_ops() if op.name in library_grids()]


@pytest.fixture
def graphs(device, monkeypatch):
    """The graphs that the back end is given."""
    built, build = [], device.backend.build_graph
    monkeypatch.setattr(device.backend, "build_graph", lambda g: built.append(g) or build(g))
    return built


def stored(results):
    tensors = find_tensors(results, ttnn.Tensor)
    return [each.cell[0].read(each.spec.nbytes).numpy().tobytes() for each in tensors]


def unshared(made):
    def copy(tensor):
        values = tensor.cell[0].read(tensor.spec.nbytes)
        return wrap(tensor.spec, [store_bytes(values, tensor.spec)])

    return map_tensors(made, ttnn.Tensor, copy)


@pytest.mark.parametrize("op", SWEPT, ids=lambda op: op.name)
def test_every_route_to_a_kernel_gives_the_same_bytes(op, device):
    usable = (v for v in testing.vectors(op.name) if v.grid.refusal is None)
    for vector in itertools.islice(usable, 0, 12, 3):
        checked = planned_call(op, vector.arguments, device, vector.seed)
        if not checked.on_device:
            continue
        made = make_arguments(vector.arguments, device, vector.seed)
        args, kwargs = unshared(made)
        with ttnn.register_pre_operation_hook(lambda *call: None):
            expected = stored(op(*args, **kwargs))
        args, kwargs = unshared(made)
        assert stored(op(*args, **kwargs)) == expected, vector.id
        args, kwargs = unshared(made)
        trace = ttnn.begin_trace_capture(device)
        results = op(*args, **kwargs)
        ttnn.end_trace_capture(device, trace)
        ttnn.execute_trace(device, trace)
        assert stored(results) == expected, vector.id


def random_program(seed):
    rng = random.Random(seed)
    choices = [
        lambda x, y, w, row: x + y,
        lambda x, y, w, row: x * row,
        lambda x, y, w, row: ttnn.tanh(x) - 0.5,
        lambda x, y, w, row: ttnn.where(x > y, x, row),
        lambda x, y, w, row: ttnn.linear(x, w, bias=row),
        lambda x, y, w, row: x @ w + ttnn.sum(y, -1, keepdim=True),
        lambda x, y, w, row: ttnn.reshape(ttnn.relu(ttnn.reshape(x, (-1, 20))) + row, x.shape),
        lambda x, y, w, row: ttnn.reshape(ttnn.reshape(x, (-1, 10)) * 2, x.shape),
        lambda x, y, w, row: ttnn.add_(x + 1, y),
        lambda x, y, w, row: ttnn.softmax(x, -1),
    ]
    steps = [(rng.choice(choices), rng.randint(1, 2), rng.randint(1, 4)) for _ in range(8)]

    def program(x, w, row):
        values = [x] * 4
        for step, first, second in steps:
            values.append(step(values[-first], values[-second], w, row))
        return [values[-1], values[-3]]

    return program


@pytest.mark.parametrize("seed", range(12))
def test_fusion_changes_no_float32_result(seed, put, device):
    program, shapes = random_program(seed), [(2, 7, 20), (20, 20), (20,)]
    first, second = ([put(torch.randn(shape)) for shape in shapes] for _ in range(2))
    replay, _ = capture(device, program, first)
    assert stored(replay(second)) == stored(program(*second))


def test_a_chain_and_an_epilogue_are_one_node_each(put, device, graphs):
    x, w = (put(torch.randn(8, 8), ttnn.bfloat16) for _ in range(2))

    def program(x):
        ttnn.exp(x)
        hidden = ttnn.gelu(ttnn.reshape(ttnn.clone(x) @ w, (2, 4, 8))) + ttnn.reshape(x, (2, 4, 8))
        return [ttnn.sigmoid(ttnn.softmax(hidden, -1) * 3 + 1)]

    (found,) = capture(device, program, [x])[0]([x])
    assert [node.name for node in graphs[0].nodes] == ["matmul", "softmax", "multiply"]
    wide, weight = (ttnn.to_torch(each).double() for each in (x, w))
    expected = ((torch.nn.functional.gelu(wide @ weight) + wide).softmax(-1) * 3 + 1).sigmoid()
    torch.testing.assert_close(
        ttnn.to_torch(found).double().view(8, 8), expected, rtol=0.01, atol=0
    )


def test_a_convolution_takes_a_residual(put, device, graphs):
    sizes = {"batch_size": 1, "input_height": 5, "input_width": 5, "kernel_size": (3, 3)}
    x, w = put(torch.randn(1, 5, 5, 4)), put(torch.randn(4, 4, 3, 3))

    def program(x):
        y = ttnn.conv2d(
            input_tensor=x, weight_tensor=w, in_channels=4, out_channels=4, padding=(1, 1), **sizes
        )
        return [ttnn.relu(ttnn.reshape(y, x.shape) + x)]

    replay, expected = capture(device, program, [x])
    assert stored(replay([x])) == stored(expected)
    assert len(graphs[0].nodes) == 1


@pytest.mark.parametrize(
    "program",
    [
        lambda x: ttnn.floor(x * 1.999),
        lambda x: ttnn.eq(x + 0.001, x),
        lambda x: ttnn.typecast(x, ttnn.float32) * 1.001 - as_bfloat16(x, 1.001),
    ],
)
def test_rounding_that_can_be_seen_is_kept(program, put, device):
    x = put([1.0, 3.0], ttnn.bfloat16)
    replay, expected = capture(device, lambda x: [program(x)], [x])
    assert stored(replay([x])) == stored(expected)


def as_bfloat16(x, factor):
    scaled = ttnn.typecast(x, ttnn.float32) * factor
    return ttnn.typecast(ttnn.typecast(scaled, ttnn.bfloat16), ttnn.float32)


def test_a_fallback_runs_in_every_replay(put, device, cube):
    with pytest.warns(ttnn.FallbackWarning):
        replay, _ = capture(device, lambda x: [cube(x + 1) * 2], [put([1.0])])
        assert replay([put([2.0])])[0].item() == 54


def test_a_replay_names_the_op_and_the_index_that_failed(put, device):
    table, good = put(torch.eye(3)), put([1], ttnn.int32)
    replay, _ = capture(device, lambda x: [ttnn.embedding(x + 1, table) * 2], [good])
    with pytest.raises(IndexError, match=r"embedding: .* holds index 8"):
        replay([put([7], ttnn.int32)])
    assert replay([good])[0].to_torch().flatten().tolist() == [0, 0, 2]


@pytest.mark.parametrize("traced", [False, True])
def test_a_cache_is_written_in_place_unless_it_is_shared(traced, put, device):
    cache, row, at = (
        put(torch.zeros(2, 1, 4, 1)),
        put(torch.ones(1, 2, 1, 1)),
        put([0, 1], ttnn.int32),
    )

    def write():
        return [ttnn.experimental.paged_update_cache(cache, row, update_idxs_tensor=at)]

    replay = capture(device, write, [])[0] if traced else lambda inputs: write()
    replay([])
    address = cache.cell[0].address
    ttnn.plus_one(at)
    replay([])
    assert cache.cell[0].address == address
    before = ttnn.clone(cache)
    ttnn.plus_one(at)
    replay([])
    assert before.to_torch().flatten().tolist() == [1, 1, 0, 0, 0, 1, 1, 0]
    ttnn.plus_one(at)
    with pytest.raises(IndexError, match="paged_update_cache"):
        replay([])
    assert cache.to_torch().flatten().tolist() == [1, 1, 1, 0, 0, 1, 1, 1]
