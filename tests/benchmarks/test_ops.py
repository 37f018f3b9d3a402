"""The ops benchmark's rows and arithmetic. Nothing here depends on a time."""

from dataclasses import replace

import pytest
import torch
from torch.nn import functional

import ttnn_ops
from benchmarks.limits import Limits
from benchmarks.ops import summary
from benchmarks.ops.baseline import Anatomy
from benchmarks.ops.cases import Selection
from benchmarks.ops.measure import Row, measure
from benchmarks.ops.operands import sides
from benchmarks.results import Results, recording
from benchmarks.table import Table
from sweeps.perf import torch_call
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.reference import as_list

LIMITS = Limits(copy=100, read=100, peak={"float32": 1000})
ROW = Row("add", "binary", "", "float32", "large", "aligned", [4], 1, 2, None, False, 50, 0)
#: Their torch side returns only the part that it wrote, has no values, or has another form.
OTHER_RESULT = ("cache", "slice_write", "interleaved_partial", "empty", "nonzero")


def test_each_torch_side_computes_what_its_op_does(device):
    cases = Selection(dtypes=("float32", "int32"), sizes=("small",)).cases()
    assert len({case.key for case in cases}) == len(cases) > 300
    wrong = []
    for case in cases:
        op, calls = case.operation, sides(case, (32, 64), device)
        found = as_list(calls.theirs())
        blocks = "_b" in case.variant
        if not isinstance(op, Op) or blocks or any(part in op.name for part in OTHER_RESULT):
            continue
        expected = as_list(torch_call(op, calls.arguments, op.golden_function)())
        if "ccl" in op.function.__module__:
            found, expected = [torch.stack(found)], [torch.stack(expected)]
        for theirs, ours in zip(found, expected, strict=True):
            if op.family == "conv_pool" or op.name in ("group_norm", "adaptive_avg_pool2d"):
                theirs = theirs.movedim(1, -1)
            theirs, ours = (each.flatten().double() for each in (theirs, ours))
            if theirs.shape != ours.shape or not theirs.allclose(ours, 1e-2, 1e-3):
                wrong.append(case.key)
    assert not wrong


@pytest.mark.parametrize(
    ("name", "variant", "zero_copy", "traffic", "operations"),
    [
        ("add", "other=tensor", False, 3 * 4096, 0),
        ("reshape", "", True, 2 * 4096, 0),
        ("update_cache", "", False, 2 * 128, 0),
        ("matmul", "new_right_by_rows=32", False, 3 * 4096, 2 * 32**3),
    ],
)
def test_a_row_knows_its_work(device, name, variant, zero_copy, traffic, operations):
    (case,) = Selection((name,), (), ("float32",), ("small",), (), (variant,)).cases()
    row = measure(case, device, seed=0, budget=0)
    assert (row.zero_copy, row.traffic, row.operations) == (zero_copy, traffic, operations)


def test_a_new_right_operand_is_new_on_each_call(device):
    (case, *_) = Selection(("matmul",), variants=("new_right",)).cases()
    calls, seen = sides(case, (32, 32), device), []
    calls.ours.prepare(2)
    with ttnn_ops.register_pre_operation_hook(lambda op, args, kwargs: seen.append(args[1])):
        calls.ours(), calls.ours()
    assert seen[0].cell[0] is not seen[1].cell[0]


@pytest.mark.parametrize(
    "function", [functional.silu, torch.relu, torch.ones_like, lambda x: x.T.contiguous()]
)
def test_the_out_form_fills_the_first_result_again(function):
    x = torch.randn(4, 5)
    with Anatomy() as anatomy:
        result = function(x)
    out = anatomy.out_form()
    result.fill_(torch.nan)
    out()
    assert torch.equal(result, function(x))


def test_families_and_sizes_count_alike():
    many = [replace(ROW, torch=16)] * 5 + [replace(ROW, size="small", torch=1)]
    assert summary.mean_ratio([*many, replace(ROW, family="unary", torch=1)]) == pytest.approx(2)


def test_goals_and_losses():
    rows = [
        replace(ROW, out=0.5),
        replace(ROW, op="clone", family="core", torch=1000, zero_copy=True),
        replace(ROW, op="matmul", family="matmul", torch=0.5, operations=950),
    ]
    goals = {figure: rest for figure, *rest in summary.goals(rows, LIMITS).rows}
    assert goals["Geometric mean"] == ["10.00x over 3 rows", "2.50x", "yes"]
    assert goals["The same without zero-copy rows"] == ["1.00x over 2 rows", "2.50x", "no"]
    assert goals["Large rows against out="][0] == "mean 0.50x; worst 0.50x; 1 of 1 short"
    assert goals["Large memory-bound rows, of copy bandwidth"][0].startswith("mean 50%")
    assert goals["Large matmuls, of peak"] == ["mean 95%; worst 95%; 0 of 1 short", "90%", "yes"]
    assert [line[0] for line in summary.losses(rows).rows] == ["matmul"]


def test_a_later_run_replaces_only_its_own_rows(tmp_path):
    path = tmp_path / "results.json"
    with recording(path, "cpu") as results:
        results.put("ops", "a", ROW)
        results.put("ops", "b", ROW)
    with recording(path, "cpu") as results:
        results.put("ops", "b", replace(ROW, ours=7))
    assert Results(path).rows("ops", Row) == {"a": ROW, "b": replace(ROW, ours=7)}
    with pytest.raises(SystemExit, match="name another file"), recording(path, "other"):
        pass


def test_a_table_is_valid_restructured_text():
    rst = Table("Title", ["Op", "Time"], [["add_", "1,000 ms"]]).rst()
    assert rst == '.. csv-table:: Title\n   :header: Op, Time\n\n   add\\_, "1,000 ms"'
