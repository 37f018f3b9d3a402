import gc
import inspect
import threading
import weakref

import pytest
import torch

import ttnn_ops as ops
from ttnn_ops.debug.session import CHECKER
from ttnn_ops.device.cpu.kernel import kernel
from ttnn_ops.registry.intercept import INTERCEPTORS


def doubled():
    return ops.use_candidate(ops.relu, lambda x: 2 * x.relu())


def recording(**options):
    return ops.enable_debug_decorator(on_mismatch="record", summary=False, **options)


def test_each_top_level_call_has_a_record(put, capsys):
    with ops.enable_debug_decorator() as report:
        x = put(torch.randn(4, 8), ops.bfloat16)
        line = inspect.currentframe().f_lineno + 1
        ops.to_torch(ops.exp(x) * 2)
    assert [record.op for record in report.records] == ["exp", "multiply"]
    first = report.records[0]
    assert (first.passed, first.location) == (True, f"{__file__}:{line}")
    assert first.inputs == first.outputs == ("bfloat16[4, 8] ROW_MAJOR",)
    assert "worst PCC" in capsys.readouterr().out and not INTERCEPTORS


def test_the_three_reactions_to_a_mismatch(put):
    x = put([1.0, 2.0])
    with doubled():
        with (
            pytest.raises(ops.MismatchError, match=r"relu at .*test_decorator"),
            ops.enable_debug_decorator(),
        ):
            ops.relu(x)
        with recording() as report:
            assert ops.relu(x).to_list() == [2, 4]
        with ops.enable_debug_decorator(on_mismatch="substitute") as substituted:
            assert ops.relu(x).to_list() == [1, 2]
    assert len(report.failures) == len(substituted.failures) == 1
    with pytest.raises(TypeError, match="on_mismatch is 'ignore'"):
        ops.enable_debug_decorator(on_mismatch="ignore")


@pytest.mark.parametrize(
    "decorator", [ops.enable_debug_decorator, ops.enable_debug_decorator(0.99)]
)
def test_it_decorates_a_function(decorator, put):
    model = decorator(lambda x: ops.relu(x))
    assert model(put([1.0])).to_list() == [1]
    with doubled(), pytest.raises(ops.MismatchError):
        model(put([1.0]))


def test_comparison_mode_drives_the_same_checks(put, caplog):
    with doubled(), ops.manage_config("enable_comparison_mode", True):
        ops.relu(put([1.0]))
        assert "relu at" in caplog.text
        with (
            ops.manage_config("comparison_mode_should_raise_exception", True),
            pytest.raises(RuntimeError),
        ):
            ops.relu(put([1.0]))
    assert len(ops.comparison_mode_report().failures) == 2 and not INTERCEPTORS


@pytest.mark.parametrize(
    "lowered",
    [
        lambda: ops.override_pcc_of_debug_decorator(0.1),
        lambda: ops.manage_config("comparison_mode_pcc", 0.1),
    ],
)
def test_the_threshold_can_be_lowered_but_the_budget_cannot(lowered, put):
    x = put(1 + torch.arange(4096) % 3 / 128, ops.bfloat16)
    noisy = ops.use_candidate(
        ops.relu, lambda v: v + (torch.arange(4096) % 2 / 64 - 1 / 128).to(v.dtype) * (v > 1)
    )
    with noisy, recording() as report:
        ops.relu(x)
        with lowered():
            ops.relu(x)
            with doubled():
                ops.relu(x)
    assert [record.passed for record in report.records] == [False, True, False]


def test_hooks_see_top_level_operations(put):
    x, seen = put([1.0]), []
    before = ops.register_pre_operation_hook(
        lambda op, args, kwargs: seen.append(op.python_fully_qualified_name)
    )
    after = ops.register_post_operation_hook(
        lambda op, args, kwargs, result: seen.append(result.item())
    )
    with before, after:
        ops.relu(x) * 2
    assert seen == ["ttnn.relu", 1, "ttnn.multiply", 2]


def test_a_candidate_gets_the_callers_arguments_and_the_library_places_its_result(put):
    seen = {}

    def candidate(x, **options):
        seen.update(options, dtype=x.dtype)
        return torch.softmax(x, **options)

    x, target = (put(torch.zeros(2, 4), ops.bfloat8_b) for _ in range(2))
    with ops.use_candidate(ops.softmax, candidate), recording() as report:
        result = ops.softmax(x, dim=0, output_tensor=target, compute_kernel_config=object())
        with pytest.raises(IndexError, match="softmax: dim is 5"):
            ops.softmax(x, dim=5)
    assert seen == {"dim": 0, "dtype": torch.float32}
    assert result is target and target.to_list() == [[0.5] * 4] * 2 and report.records[0].passed


def test_a_candidate_counts_as_a_device_call_unless_it_declines(cube, put):
    def decline(x):
        raise ops.Decline("only odd sizes")

    with ops.manage_config("throw_exception_on_fallback", True):
        with ops.use_candidate(cube, lambda x: x * x * x):
            assert cube(put([2.0])).item() == 8
        with (
            ops.use_candidate(ops.relu, decline),
            pytest.raises(ops.FallbackError, match="only odd"),
        ):
            ops.relu(put([2.0]))
    assert ops.fallback_counts() == {}


def test_a_candidate_that_raises_fails_and_the_caller_gets_its_error(put):
    with (
        ops.use_candidate(ops.relu, lambda x: 1 / 0),
        recording() as report,
        pytest.raises(ZeroDivisionError),
    ):
        ops.relu(put([1.0]))
    assert "ZeroDivisionError" in report.failures[0].reason


def test_a_refused_index_is_no_failure(put):
    with recording() as report, pytest.raises(IndexError):
        ops.embedding(put([9]), put(torch.ones(2, 2)))
    assert not report.failures


def test_in_place_calls_are_judged_on_the_inputs_that_they_had(put):
    x = put([1.0, 2.0])
    with ops.use_candidate(ops.multiply_, torch.Tensor.mul_), recording() as report:
        ops.add_(x, x)
        ops.exp(x, output_tensor=x)
        ops.multiply_(x, 3)
    assert [record.passed for record in report.records] == [True] * 3


@pytest.mark.parametrize(
    ("array", "index", "message"),
    [
        ("source", 0, "wrote to its input"),
        ("target", 4, "past the end"),
        ("target", -1, "before the start"),
    ],
)
def test_a_compiled_kernels_stray_writes_are_reported(array, index, message, cube, put):
    @kernel
    def stray(k):
        arrays = {name: k.array(name, ops.float32) for name in ("source", "target")}
        values = arrays["source"].load(0, 4)
        arrays["target"].store(0, values * values * values)
        arrays[array].raw[index] = 7.0

    @cube.kernel("cpu")
    def build(plan, program):
        program.launch(
            stray(), 1, 1, source=program.read(plan.attributes.arguments[0]), target=program.write()
        )

    with recording() as report:
        cube(put([1.0, 2.0, 3.0, 4.0]))
    assert message in report.failures[0].reason


def test_fallbacks_and_broken_references_are_unchecked(cube, put, capsys):
    with ops.enable_debug_decorator() as report:
        with pytest.warns(ops.FallbackWarning):
            cube(put([1.0]))
        cube.fallback(lambda x: 1 / 0)
        with ops.use_candidate(cube, lambda x: x):
            cube(put([1.0]))
    assert [record.passed for record in report.records] == [None, None] and not report.failures
    output = capsys.readouterr().out
    assert "implement these next" in output and "its reference raised ZeroDivisionError" in output


def test_the_first_nan_and_infinity_are_reported(put, capsys):
    with ops.enable_debug_decorator() as report:
        huge = ops.exp(ops.relu(put([100.0, 1.0])))
        ops.tanh(huge - huge)
    assert (report.first_with("infinity").op, report.first_with("NaN").op) == ("exp", "subtract")
    assert "First NaN: subtract" in capsys.readouterr().out


def test_the_shadow_shows_drift_that_no_local_check_sees(put):
    values = torch.randn(4096)
    with ops.enable_debug_decorator(summary=False) as report:
        ops.tanh(put(values, ops.bfloat16) + 200 - 200)
        ops.typecast(ops.typecast(put(values), ops.bfloat4_b), ops.float32)
    assert all(record.passed for record in report.records)
    assert report.records[2].global_pcc < 0.98 and report.records[2].pcc > 0.9999
    assert 0.98 < report.records[-1].global_pcc < 0.996


def test_nothing_of_a_freed_tensor_is_kept(put):
    gc.collect()
    gc.disable()
    try:
        with ops.enable_debug_decorator(summary=False):
            x = put(torch.randn(8, 8), ops.bfloat16)
            buffers = []
            for step in (
                ops.tanh,
                lambda t: t @ t,
                lambda t: t.reshape(8, 8),
                lambda t: ops.transpose(t, 0, 1),
            ) * 3:
                buffers.append(weakref.ref(x.cell[0]))
                x = step(x)
            assert not any(buffer() for buffer in buffers)
            assert len(CHECKER._shadows._values) == 1
    finally:
        gc.enable()


def test_calls_from_other_threads_are_checked(put):
    x = put([1.0])
    with recording() as outer, recording() as inner:
        threads = [
            threading.Thread(target=lambda: [ops.exp(x) for _ in range(20)]) for _ in range(4)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert [record.passed for record in outer.records + inner.records] == [True] * 160


def test_blame_singles_out_one_call_of_a_line(put):
    x = put(torch.randn(64, 64))

    def run():
        values = x
        for width in (64, 64, 64, 63, 62, 62):
            values = ops.tanh(values[:, :width])
        return values

    with ops.use_candidate(ops.tanh, lambda v: v.tanh() + 0.1 * (v.shape[1] == 63)):
        (first,) = ops.blame(run)
    assert (first.cause, first.calls, first.call) == ("kernel", 6, 4) and first.share > 0.99


def test_blame_finds_each_of_two_sources_of_nan(put):
    def run():
        first = ops.tanh(put(torch.randn(8)))
        return first + ops.relu(put(torch.randn(8)))

    def spoilt(x):
        return x * torch.nan

    with ops.use_candidate(ops.tanh, spoilt), ops.use_candidate(ops.relu, spoilt):
        assert {suspect.op for suspect in ops.blame(run)} == {"tanh", "relu"}


def test_blame_refuses_a_run_that_it_cannot_judge(put):
    counter = iter(range(100))
    with pytest.raises(ValueError, match="another result each time"):
        ops.blame(lambda: ops.exp(put([float(next(counter)), 1.0])))
    with pytest.raises(ValueError, match="neither returned"):
        ops.blame(lambda: None)
