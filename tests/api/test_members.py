import operator

import numpy
import pytest
import torch

import ttnn_ops as ttnn
from ttnn_ops.registry.plan import Operand

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


@pytest.mark.parametrize("function", [operator.truediv, *COMPARISONS])
def test_operators(device, function):
    a, b = torch.tensor([1.0, 2.0, 4.0]), torch.tensor([2.0, 2.0, 2.0])
    x, y = ttnn.from_torch(a, device=device), ttnn.from_torch(b, device=device)
    assert function(x, y).to_list() == function(x, 2).to_list() == function(a, b).tolist()
    assert function(2, x).to_list() == function(b, a).tolist()


def test_powers_and_whole_division(device):
    x = ttnn.from_torch(torch.tensor([-3.0, 5.0]), device=device)
    assert [(x**2).to_list(), (x // 2).to_list(), (x % 2).to_list()] == [[9, 25], [-2, 2], [1, 1]]


def test_tensors_stay_usable_in_containers(device):
    x = ttnn.from_torch(torch.ones(2), device=device)
    assert {x: 1}[x] == 1
    assert x not in (None, "x")
    first, second = (Operand(x.spec, "x", slot, slot) for slot in range(2))
    assert first != second and [first, second].index(second) == 1


def test_constructors(device):
    listed = ttnn.Tensor([1, 2**31 - 1], [2, 1], ttnn.int32, ttnn.TILE_LAYOUT, device)
    assert (listed.to_list(), listed.device()) == ([[1], [2**31 - 1]], device)
    array = ttnn.Tensor(numpy.ones(2), ttnn.bfloat16, device, ttnn.TILE_LAYOUT)
    assert (array.layout, array.to_numpy().tolist()) == (ttnn.TILE_LAYOUT, [1, 1])
    with pytest.raises(ttnn.ArgumentError, match="data has 1 values"):
        ttnn.Tensor([1.0], [2], ttnn.float32, ttnn.ROW_MAJOR_LAYOUT)


def test_padding_members():
    x = ttnn.Tensor(torch.ones(1, 2))
    padded = x.pad([2, 3], [1, 0], 7)
    assert padded.to_list() == [[7, 7, 7], [1, 1, 7]]
    assert padded.unpad([1, 1], [2, 3]).to_list() == [[1, 7]]
    tiled = x.pad_to_tile(0).to(ttnn.TILE_LAYOUT)
    assert tiled.to_torch_with_padded_shape().shape == (32, 32)
    assert tiled.unpad_from_tile([1, 2]).to_list() == [[1, 1]]
    with pytest.raises(ttnn.ArgumentError, match="does not fit"):
        x.pad([1, 2], [0, 1], 0)


def test_copies_into_allocated_tensors(device):
    x = ttnn.allocate_tensor_on_device([2], ttnn.float32, ttnn.ROW_MAJOR_LAYOUT, device)
    host, before = ttnn.allocate_tensor_on_host(x.spec, device), x + 0
    ttnn.copy_host_to_device_tensor(ttnn.from_torch(torch.tensor([1.0, 2.0])), x)
    ttnn.copy_device_to_host_tensor(x, host)
    assert (host.to_list(), host.device(), before.to_list()) == ([1, 2], None, [0, 0])
    with pytest.raises(ttnn.ArgumentError, match=r"host_tensor is bfloat16\[2\]"):
        ttnn.copy_host_to_device_tensor(ttnn.from_torch(torch.ones(2), ttnn.bfloat16), x)
    with pytest.raises(ttnn.ArgumentError, match="host_tensor is on the device"):
        ttnn.copy_host_to_device_tensor(x, x)


def test_unsqueeze_to_4d():
    assert ttnn.unsqueeze_to_4D(ttnn.from_torch(torch.ones(()))).shape == [1, 1, 1, 1]
    assert ttnn.unsqueeze_to_4D(ttnn.from_torch(torch.ones(1, 2, 1, 1, 3))).shape == [2, 1, 1, 3]
    with pytest.raises(ttnn.ArgumentError, match="cannot have rank 4"):
        ttnn.unsqueeze_to_4D(ttnn.from_torch(torch.ones(2, 1, 1, 1, 1)))


def test_buffer_pages_follow_live_l1_tensors(device):
    x = ttnn.from_torch(torch.ones(33, 32), layout=ttnn.TILE_LAYOUT, device=device)
    y = ttnn.to_memory_config(x, ttnn.L1_MEMORY_CONFIG)
    assert [page.page_size for page in ttnn.get_buffer_pages(device)] == [4096, 4096]
    y.deallocate()
    assert ttnn.get_buffer_pages(device) == []


def test_print_options():
    x = ttnn.from_torch(torch.arange(2000.0))
    try:
        ttnn.set_printoptions(profile="full", sci_mode=False)
        assert "..." not in repr(x)
        assert "..." in repr(x.to_torch())
    finally:
        ttnn.set_printoptions()
    assert "..." in repr(x)


def test_events_and_queues(device):
    with ttnn.command_queue(1):
        event = ttnn.record_event(device)
    assert (event.cq_id, ttnn.get_current_command_queue_id_for_thread()) == (1, 0)
    ttnn.wait_for_event(0, event)
    with pytest.raises(ttnn.ArgumentTypeError, match="expected a recorded event"):
        ttnn.event_synchronize(None)
