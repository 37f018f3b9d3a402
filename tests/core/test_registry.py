import json
import math
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import ttnn_ops as ops
from tests.commands import python
from ttnn_ops.core import program_cache
from ttnn_ops.device.cpu.kernel import compile_kernel
from ttnn_ops.registry.plan import MultiPlan, Plan


def test_an_op_is_callable_only_with_its_fallback(declare, put):
    @declare
    def bare(input_tensor: ops.Tensor) -> Plan:
        return Plan(input_tensor.spec, None)

    with pytest.raises(ops.RegistrationError, match=r"bare: .* fallback"):
        bare(put([1.0]))


def test_a_fallback_is_counted_and_warns_once_with_its_reason(cube, put):
    with pytest.warns(ops.FallbackWarning, match="cube: .* no cpu kernel") as caught:
        assert [cube(put([2.0])).item() for _ in range(3)] == [8] * 3
    assert [each.filename for each in caught] == [__file__]
    assert ops.fallback_counts() == {"cube": 3}
    with ops.manage_config("throw_exception_on_fallback", True), pytest.raises(ops.FallbackError):
        cube(put([2.0]))
    assert not ops.CONFIG.throw_exception_on_fallback


def test_a_kernel_may_decline_but_one_that_fails_raises(cube, put):
    @cube.kernel("cpu")
    def build(plan, program):
        raise ops.Decline("only even widths") if plan.output.shape[0] % 2 else KeyError("bug")

    with pytest.warns(ops.FallbackWarning, match="only even widths"):
        assert cube(put([2.0])).item() == 8
    with pytest.raises(KeyError):
        cube(put([2.0, 2.0]))
    assert ops.fallback_counts() == {"cube": 1}


def test_an_activation_with_no_formula_makes_its_op_fall_back(cube, put):
    with pytest.warns(ops.FallbackWarning, match="cube has no formula"):
        assert ops.add(put([1.0]), 1, activations=["cube"]).item() == 8


def test_an_op_may_return_several_tensors(declare, put):
    @declare
    def halves(input_tensor: ops.Tensor) -> MultiPlan:
        return MultiPlan([input_tensor.spec.replace(shape=[1])] * 2, input_tensor)

    @halves.kernel("*")
    def build(plan, program):
        for index in (0, 1):
            program.copy(program.write(index), program.read(plan.attributes).take(0, range(1, 2)))

    halves.fallback(lambda x: x.chunk(2))
    with ops.enable_debug_decorator(on_mismatch="substitute", summary=False) as report:
        assert [each.item() for each in halves(put([1.0, 2.0]))] == [1, 2]
    assert len(report.failures) == 1


def test_ttnns_queries(put):
    x = torch.randn(2, 3, dtype=torch.bfloat16)
    golden = ops.get_golden_function(ops.concat)([x, x], dim=1, memory_config=None, device=None)
    assert torch.equal(golden, torch.cat([x, x], 1))
    assert ops.get_golden_function(ops.exp)(input_tensor=x).dtype == torch.bfloat16
    for tensor in (put(x), ops.from_torch(x)):
        result = ops.get_fallback_function(ops.relu)(tensor)
        assert result.device() is tensor.device() and torch.equal(ops.to_torch(result), x.relu())
    names = [each.python_fully_qualified_name for each in ops.query_registered_operations()]
    assert "ttnn.concat" in names and names == sorted(names)


def test_the_command_line_lists_stages(tmp_path):
    entries = json.loads(python(tmp_path, "-m", "ttnn_ops", "ops", "--json")[0])
    assert {
        "name": "concat",
        "family": "data_movement",
        "stage": "device",
        "backends": ["cpu", "cuda"],
    } in entries
    assert all((each["stage"] == "device") == bool(each["backends"]) for each in entries)


def test_settings_are_checked():
    with pytest.raises(ValueError, match="no setting 'throw_exception'"):
        ops.CONFIG.throw_exception = True
    with pytest.raises(TypeError, match="expected a bool"):
        ops.CONFIG.throw_exception_on_fallback = "false"


def test_equal_numbers_of_other_kinds_do_not_share_a_plan(put):
    x, integers = put([[1.0, 2.0]]), put([2**24 + 1], ops.int32)
    ops.softmax(x, 1)
    for dim in (1.0, True):
        with pytest.raises(TypeError, match="softmax: dim"):
            ops.softmax(x, dim)
    assert [math.copysign(1, (x * zero).to_list()[0][0]) for zero in (0.0, -0.0)] == [1, -1]
    assert [(integers + each).item() for each in (2, 2.0, True)] == [
        2**24 + 3,
        2**24 + 3,
        2**24 + 2,
    ]
    with pytest.raises(ValueError, match="not a whole number"):
        integers + 2.5


def test_a_changed_config_object_is_seen(put):
    x, config = put([[-1.0]]), types.SimpleNamespace(fused_activation=None)
    assert ops.matmul(x, -x, program_config=config).item() == -1
    config.fused_activation = "relu"
    assert ops.matmul(x, -x, program_config=config).item() == 0


def test_a_changed_weight_is_packed_again(put):
    x, weight = put(torch.ones(1, 4)), put(torch.ones(4, 6))
    assert (x @ weight).to_list() == [[4] * 6]
    ops.add_(weight, 1)
    assert (x @ weight).to_list() == [[8] * 6]
    assert (put(torch.ones(1, 6)) @ weight.reshape(6, 4)).to_list() == [[12] * 4]


def test_new_scalars_plan_nothing_and_new_shapes_compile_nothing(put, device, monkeypatch):
    x = put(torch.ones(3, 5))
    x * 0.5
    entries, compiled = device.num_program_cache_entries(), compile_kernel.cache_info().misses
    for step in range(50):
        x * (step + 0.25)
    assert device.num_program_cache_entries() == entries
    program_cache.forget()
    monkeypatch.setattr(program_cache, "CAPACITY", 10)
    for width in range(2, 50):
        put(torch.ones(width, 7)) * 0.5
    assert compile_kernel.cache_info().misses == compiled and len(program_cache.ENTRIES) == 10


def test_torch_and_host_tensors_get_the_line_to_write(put):
    for wrong in (torch.ones(2), ops.from_torch(torch.ones(2))):
        with pytest.raises(
            ops.TtnnError, match=r"concat: tensors\[1\] .*from_torch\(.*, device=device\)"
        ):
            ops.concat([put([1.0]), wrong])
        with pytest.raises(
            ops.TtnnError, match=r"add: input_tensor_b .*from_torch\(.*, device=device\)"
        ):
            put([1.0]) + wrong


def test_freed_tensors_and_closed_devices_are_refused_on_the_cached_path(put):
    x, y = put([1.0]), put([1.0])
    x + y
    ops.deallocate(y)
    for use in (lambda: x + y, lambda: ops.to_torch(y), lambda: ops.exp(x, output_tensor=y)):
        with pytest.raises(ValueError, match="was deallocated"):
            use()
    ops.close_device(x.device())
    for use in (lambda: x + x, lambda: ops.to_torch(x), lambda: put([1.0])):
        with pytest.raises(ValueError, match="the device was closed"):
            use()


def test_tensors_must_share_a_device(put):
    with (
        ops.manage_device(1) as other,
        pytest.raises(ValueError, match=r"input_tensor_b is on .*cpu:1"),
    ):
        put([1.0]) + ops.from_torch(torch.ones(1), device=other)
    with pytest.raises(ValueError, match="open_device: backend is 'tpu'"):
        ops.open_device(backend="tpu")


def test_an_impossible_allocation_is_an_error(put, device):
    with pytest.raises(MemoryError, match="add: cannot allocate"):
        put(torch.ones(2**21, 1)) + put(torch.ones(1, 2**21))
    with pytest.raises(MemoryError, match="from_torch: cannot allocate"):
        ops.from_torch(torch.ones(1).expand(2**44), device=device)


def test_a_failed_call_leaves_its_output_tensor_alone(put):
    target = put(torch.zeros(2, 2))
    with pytest.raises(IndexError, match="embedding: input_tensor holds index 2"):
        ops.embedding(put([0, 2]), put(torch.ones(2, 2)), output_tensor=target)
    assert not ops.to_torch(target).any()


def test_calls_from_several_threads(put):
    weight, start = put(torch.eye(300)), threading.Barrier(6)

    def work(number):
        start.wait()
        for step in range(30):
            x = put(torch.full((250 + step % 3, 300), float(number)))
            if not (ops.to_torch(ops.concat([x @ weight + step, x + step])) == number + step).all():
                return False
        return True

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(6)))
