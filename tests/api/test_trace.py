import gc
import weakref

import pytest
import torch

import ttnn_ops as ttnn
from ttnn_ops.registry.capture import capture as capture_function
from ttnn_ops.registry.intercept import INTERCEPTORS


def upload(values, device=None):
    return ttnn.from_torch(torch.tensor(values), device=device)


def capture(device, function):
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    result = function()
    ttnn.end_trace_capture(device, trace, cq_id=0)
    return trace, result


def test_a_replay_follows_its_inputs(device):
    x = upload([1.0, -2.0], device)
    trace, y = capture(device, lambda: ttnn.reshape(ttnn.relu(x) * 2 + x, (2, 1)))
    for values, expected in [([3.0, -1.0], [[9.0], [-1.0]]), ([-4.0, 5.0], [[-4.0], [15.0]])]:
        ttnn.copy_host_to_device_tensor(upload(values), x)
        ttnn.execute_trace(device, trace, blocking=False)
        assert y.to_list() == expected
    ttnn.release_trace(device, trace)
    assert y.to_list() == [[-4.0], [15.0]]


def test_in_place_ops_take_effect_in_replays_only(device):
    counter = upload([0.0], device)
    trace, _ = capture(device, lambda: ttnn.add_(counter, 1))
    assert counter.item() == 0
    for _ in range(3):
        ttnn.execute_trace(device, trace)
    assert counter.item() == 3


def test_an_upload_in_a_capture_starts_each_replay_afresh(device):
    x = upload([1.0], device)
    trace, y = capture(device, lambda: ttnn.add_(upload([10.0], device), x))
    for _ in range(2):
        ttnn.execute_trace(device, trace)
    assert y.item() == 11


def test_one_trace_can_feed_another(device):
    x = upload([1.0], device)
    first, y = capture(device, lambda: x + 1)
    second, z = capture(device, lambda: ttnn.Tensor(y * 3))
    ttnn.copy_host_to_device_tensor(upload([4.0]), x)
    ttnn.execute_trace(device, first)
    ttnn.execute_trace(device, second)
    assert z.item() == 15


def test_a_freed_input_is_reached_through_a_new_allocation(device):
    x = upload([1.0], device)
    spec, address = x.spec, x.buffer_address()

    def model():
        y = x * 2
        ttnn.deallocate(x)
        return y, ttnn.allocate_tensor_on_device(spec, device)

    trace, (y, entry) = capture(device, model)
    assert entry.buffer_address() == address
    ttnn.copy_host_to_device_tensor(upload([7.0]), entry)
    ttnn.execute_trace(device, trace)
    assert y.item() == 14


def test_a_trace_does_not_keep_intermediates(device):
    x, buffers = upload([1.0], device), []

    def note(operation, args, kwargs, output):
        buffers.append(weakref.ref(output.cell[0]))

    with ttnn.register_post_operation_hook(note):
        trace, y = capture(device, lambda: (x + 1) * 2 + 3)
        ttnn.execute_trace(device, trace)
    gc.collect()
    assert [buffer() is not None for buffer in buffers] == [False] * 5 + [True]
    assert y.item() == 7


def test_a_config_changed_after_the_capture_is_not_seen(device):
    x, one = upload([[-1.0]], device), upload([[1.0]], device)
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig()
    trace, y = capture(device, lambda: ttnn.matmul(x, one, program_config=config))
    config.fused_activation = ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)
    ttnn.execute_trace(device, trace)
    assert y.item() == -1


@pytest.mark.parametrize(
    "exchange",
    [
        ttnn.to_torch,
        ttnn.from_device,
        ttnn.Tensor.item,
        bool,
        lambda x: ttnn.slice(x, upload([0], x.device()), upload([1], x.device())),
        lambda x: ttnn.copy_host_to_device_tensor(upload([2.0]), x),
        lambda x: ttnn.copy_device_to_host_tensor(x, upload([2.0])),
    ],
)
def test_a_capture_refuses_to_exchange_values_with_the_host(device, exchange):
    x = upload([1.0], device)
    ttnn.begin_trace_capture(device)
    with pytest.raises(ttnn.ArgumentError, match="a trace is being captured"):
        exchange(x)
    assert upload([3.0]).item() == 3


def test_misuse_is_named(device):
    trace = ttnn.begin_trace_capture(device)
    with pytest.raises(ttnn.ArgumentError, match="still being captured"):
        ttnn.begin_trace_capture(device)
    with pytest.raises(ttnn.ArgumentError, match="still being captured"):
        ttnn.execute_trace(device, trace)
    ttnn.end_trace_capture(device, trace)
    with pytest.raises(ttnn.ArgumentError, match="has ended"):
        ttnn.end_trace_capture(device, trace)
    ttnn.release_trace(device, trace)
    with pytest.raises(ttnn.ArgumentError, match="was released"):
        ttnn.execute_trace(device, trace)


def test_closing_a_device_ends_its_capture():
    before = list(INTERCEPTORS)
    with ttnn.manage_device() as device:
        ttnn.begin_trace_capture(device)
    assert before == INTERCEPTORS


def test_the_debug_decorator_checks_replays(device):
    x = upload([1.0], device)
    trace, _ = capture(device, lambda: ttnn.exp(x) + 1)
    with ttnn.enable_debug_decorator(summary=False) as report:
        ttnn.execute_trace(device, trace)
    assert [(record.op, record.passed) for record in report.records] == [
        ("exp", True),
        ("add", True),
    ]


def test_a_convolution_with_host_weights_replays(device):
    x, weight = upload([[[[1.0], [2.0]]]], device), upload([[[[3.0]]]])
    sizes = {"batch_size": 1, "input_height": 1, "input_width": 2, "kernel_size": (1, 1)}
    options = {"in_channels": 1, "out_channels": 1, "return_weights_and_bias": True, **sizes}
    trace, (y, _) = capture(
        device, lambda: ttnn.conv2d(input_tensor=x, weight_tensor=weight, device=device, **options)
    )
    ttnn.copy_host_to_device_tensor(upload([[[[-1.0], [5.0]]]]), x)
    ttnn.execute_trace(device, trace)
    assert y.to_torch().flatten().tolist() == [-3, 15]


def test_a_decode_step_fills_its_cache_at_a_moving_position(device):
    cache = ttnn.zeros([1, 1, 4, 1], ttnn.float32, device=device)
    position = ttnn.zeros([1], ttnn.int32, device=device)
    token = upload([[[[0.0]]]], device)

    def step():
        ttnn.experimental.paged_update_cache(cache, token, update_idxs_tensor=position)
        ttnn.plus_one(position)

    trace, _ = capture(device, step)
    for value in (5.0, 6.0):
        ttnn.copy_host_to_device_tensor(upload([[[[value]]]]), token)
        ttnn.execute_trace(device, trace)
    assert cache.to_torch().flatten().tolist() == [5, 6, 0, 0]


def test_a_capture_can_be_checked_and_printed(device):
    x = upload([1.0], device)
    with ttnn.enable_debug_decorator(summary=False) as report:
        _, text = capture(device, lambda: repr(x + 1))
    assert "[2.]" in text
    assert [record.passed for record in report.records] == [True]


@pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")
def test_a_replay_fills_preallocated_gradients(device, put):
    grad, x, target = put([1.0]), put([3.0]), put([0.0])
    trace = ttnn.begin_trace_capture(device)
    ttnn.square_bw(grad, x, input_grad=target)
    ttnn.end_trace_capture(device, trace)
    ttnn.copy_host_to_device_tensor(ttnn.from_torch(torch.tensor([5.0])), x)
    ttnn.execute_trace(device, trace)
    assert target.to_list() == [10]


def test_a_captured_function_replays_on_other_tensors(device):
    weight = upload([2.0], device)
    x, y = upload([1.0], device), upload([5.0], device)
    replay, first = capture_function(device, lambda a, b: [a * weight + b, b], [x, x])
    second = replay([x, y])
    ttnn.copy_host_to_device_tensor(upload([3.0]), weight)
    third = replay([y, x])
    found = [[each.item() for each in results] for results in (first, second, third)]
    assert found == [[3, 1], [7, 5], [16, 1]]
    assert not device.traces
