import copy
import pickle
import warnings

import numpy
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ttnn_ops as ops


@pytest.mark.parametrize(
    "values",
    [
        torch.arange(24.0).view(4, 6).T,
        torch.arange(24.0)[3::5],
        torch.ones(1).expand(3, 20),
        torch.ones(2, 2, requires_grad=True) * 2,
        torch.nn.Parameter(torch.ones(3)),
        torch.tensor(3.0),
        torch.empty(0, 5),
        torch.empty(5, 0),
        torch.eye(3).to_sparse(),
        torch.ones(2, dtype=torch.complex64).conj().imag,
    ],
)
@pytest.mark.parametrize("dtype", [ops.float32, ops.bfloat16, ops.bfloat8_b], ids=str)
def test_from_torch_takes_what_people_have(values, dtype, device):
    for where in (device, None):
        back = ops.to_torch(ops.from_torch(values, dtype, device=where))
        assert back.shape == values.shape and torch.equal(back.float(), values.detach().to_dense())


@pytest.mark.parametrize(
    ("given_dtype", "dtype", "returned"),
    [
        (torch.float16, ops.bfloat16, torch.bfloat16),
        (torch.float64, ops.float32, torch.float32),
        (torch.int64, ops.uint32, torch.uint32),
        (torch.int32, ops.int32, torch.int32),
        (torch.int16, ops.uint16, torch.uint16),
        (torch.bool, ops.uint8, torch.uint8),
    ],
)
def test_implicit_dtypes(given_dtype, dtype, returned):
    tensor = ops.from_torch(torch.ones(2, dtype=given_dtype))
    assert (tensor.dtype, tensor.layout, ops.to_torch(tensor).dtype) == (
        dtype,
        ops.ROW_MAJOR_LAYOUT,
        returned,
    )


@pytest.mark.parametrize(
    "values", [torch.tensor([-1]), torch.tensor([2**32]), torch.tensor([-1]).short()]
)
def test_an_implicit_conversion_never_changes_an_integer(values):
    with pytest.raises(ValueError, match=r"from_torch: tensor holds .* would change"):
        ops.from_torch(values)


def test_block_formats_need_tiles():
    assert ops.from_torch(torch.ones(2), ops.bfloat4_b).layout == ops.TILE_LAYOUT
    with pytest.raises(ValueError, match="needs TILE_LAYOUT"):
        ops.from_torch(torch.ones(2), ops.bfloat4_b, layout=ops.ROW_MAJOR_LAYOUT)


@pytest.mark.parametrize(
    ("shape", "padded"),
    [([], [32, 32]), ([5], [32, 32]), ([2, 33, 5], [2, 64, 32]), ([0, 5], [0, 32])],
)
def test_padded_shapes(shape, padded):
    tensor = ops.from_torch(torch.zeros(shape), layout=ops.TILE_LAYOUT)
    assert tensor.shape == shape and tensor.padded_shape == padded


def test_tensors_share_no_memory_with_torch(device):
    for where in (device, None):
        source = torch.ones(4)
        tensor = ops.from_torch(source, device=where)
        source.zero_()
        ops.to_torch(tensor).zero_()
        assert tensor.to_list() == [1] * 4


def test_operators(put):
    x = put([[1.0, 2.0], [3.0, 4.0]])
    assert (1 + 2 * x - x @ x * x).to_list() == [[-4, -15], [-38, -79]]
    assert (numpy.float32(10) - -x).to_list() == [[11, 12], [13, 14]]
    with pytest.raises(ValueError, match="expected one element"):
        bool(x)


_bounds = st.none() | st.integers(-7, 7)
_items = st.integers(-3, 2) | st.builds(slice, _bounds, _bounds, st.none() | st.integers(1, 3))


@settings(
    max_examples=150,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    items=st.lists(_items, max_size=3),
    extra=st.sampled_from([[], [None], [...], [..., None]]),
    at=st.integers(0, 3),
)
def test_slicing_agrees_with_torch(items, extra, at, put):
    values, subscript = torch.arange(60.0).view(3, 4, 5), (*items[:at], *extra, *items[at:])
    found = ops.to_torch(put(values)[subscript])
    assert found.shape == values[subscript].shape and torch.equal(found, values[subscript])


@pytest.mark.parametrize(
    "subscript", [3, (0, 0, 0), (..., ...), slice(None, None, -1), "a", [0, 1]]
)
def test_bad_subscripts_are_refused(subscript, put):
    with pytest.raises(ops.TtnnError, match="slice: "):
        put(torch.ones(3, 2))[subscript]


def test_repr_shows_values_and_spec(put):
    x = put([1.5, 2.0], ops.bfloat16, layout=ops.TILE_LAYOUT)
    assert all(part in repr(x) for part in ("1.5", "Shape([2])", "BFLOAT16", "TILE", "cpu:0"))
    ops.deallocate(x)
    assert "deallocated" in repr(x)


def test_placement_is_propagated(put):
    x = put(torch.ones(2, 2), layout=ops.TILE_LAYOUT, memory_config=ops.L1_MEMORY_CONFIG)
    assert (ops.exp(x).layout, ops.exp(x).memory_config()) == (
        ops.TILE_LAYOUT,
        ops.L1_MEMORY_CONFIG,
    )
    assert (
        ops.exp(x, memory_config=ops.DRAM_MEMORY_CONFIG).memory_config() == ops.DRAM_MEMORY_CONFIG
    )


def test_a_view_sees_writes_and_a_copy_does_not(put):
    x = put(torch.zeros(4, 2))
    view, flat = ops.reshape(x, (2, 2, 2)), ops.reshape(x, (8,))
    moved = ops.to_memory_config(x, ops.L1_MEMORY_CONFIG)
    ops.add_(view, 1)
    assert [ops.to_torch(each).sum() for each in (x, flat, moved)] == [8, 0, 0]


def test_freeing_a_tensor_leaves_its_views_whole(put):
    x = put(torch.ones(64, 64))
    view = ops.reshape(x, x.shape)
    ops.deallocate(x)
    ops.deallocate(x)
    others = [put(torch.zeros(64, 64)) for _ in range(4)]
    assert ops.to_torch(view).all() and others


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copied_tensor_keeps_its_values(duplicate, put):
    x = put(torch.ones(64))
    twin = duplicate(x)
    ops.add_(x, 1)
    ops.deallocate(x)
    put(torch.zeros(64))
    with warnings.catch_warnings(action="error"):
        assert ops.exp(twin - 1).to_list() == [1] * 64


def test_only_a_host_tensor_can_be_pickled(put):
    x = put([1.0, 2.0])
    assert pickle.loads(pickle.dumps(ops.from_device(x))).to_list() == [1, 2]
    with pytest.raises(ValueError, match="use from_device or dump_tensor"):
        pickle.dumps(x)
