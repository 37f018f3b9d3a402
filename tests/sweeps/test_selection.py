import hashlib
import itertools
import tracemalloc

import pytest

import ttnn_ops as ops
from sweeps import Input, call, gate, sweep, testing
from sweeps.coverage import unvaried_parameters
from sweeps.data import FLOAT_KINDS, generate
from sweeps.declare import collecting
from sweeps.grid import Grid
from sweeps.request import Request
from sweeps.sources import find_grids
from ttnn_ops.registry.reference import find_tensors

BILLION = Grid(
    ops.relu, "huge", dict.fromkeys("abc", range(1, 1001)), lambda a, b, c: call(Input((a,)))
)


def select(*targets, grids=None, **options):
    return list(Request(targets, **options).select(grids or find_grids(targets)))


def test_ids_and_data_are_fixed():
    """Stored results name vectors by id, so neither may change between releases or machines."""
    assert BILLION.vector((1, 2, 3)).id == "relu-adc37f83ad41"
    digest = hashlib.sha256()
    for kind, dtype in itertools.product(sorted(FLOAT_KINDS), (ops.float32, ops.int32)):
        digest.update(generate(kind, (7, 33), dtype, 5).numpy().tobytes())
    assert digest.hexdigest()[:16] == "7dfd6531870c8fcf"


def test_an_id_follows_from_its_parameters_alone():
    grown = Grid(ops.relu, "huge", {"c": [9, 4], "b": [3], "a": [2]}, BILLION.build)
    assert grown.vector((1, 0, 0)).id == BILLION.vector((1, 2, 3)).id


def test_concats_grid_is_wide():
    vectors = select("concat")
    runnable = [each.arguments for each in vectors if each.grid.refusal is None]
    inputs = find_tensors([each.args for each in runnable], Input)
    assert len({each.id for each in vectors}) == len(vectors) and len(runnable) > 2000
    assert {1, 64} <= {len(each.args[0]) for each in runnable}
    assert {len(each.shape) for each in inputs} == set(range(1, 8))
    assert {each.dtype for each in inputs} == set(ops.DataType)


def test_a_sample_is_seeded_runnable_and_spread():
    sample = select("gelu", limit=40)
    assert [each.id for each in sample] == [each.id for each in select("gelu", limit=40)]
    assert len({each.id for each in sample}) == 40 and all(
        each.grid.refusal is None for each in sample
    )
    assert {each.id for each in sample} != {each.id for each in select("gelu", limit=40, seed=1)}
    inputs = [each.arguments.args[0] for each in sample]
    assert len({each.data for each in inputs}) >= 10 and len({each.shape for each in inputs}) >= 10
    assert {each.id for each in select("gelu", limit=10**6)} == {each.id for each in select("gelu")}


def test_where_narrows_axes():
    vectors = select("softmax", where=["dtype=BFLOAT16", "shape=33x65", "shape=(37,)"])
    assert {(*each.parameters["shape"], each.parameters["dtype"]) for each in vectors} == {
        (33, 65, "bfloat16"),
        (37, "bfloat16"),
    }
    with pytest.raises(ValueError, match="no grid has an axis 'dtpye'"):
        select("softmax", where=["dtpye=bfloat16"])


def test_a_billion_combinations_are_sampled_or_refused_in_flat_memory():
    tracemalloc.start()
    try:
        sample = select(grids=[BILLION], limit=300)
        with pytest.raises(ValueError, match=r"1,000,000,000 combinations.*--limit"):
            select(grids=[BILLION])
        assert tracemalloc.get_traced_memory()[1] < 2e6
    finally:
        tracemalloc.stop()
    request = Request(["huge.py"], limit=300)
    assert "--limit 300" in request.rerun_command(sample[-1].id, [BILLION])
    assert len(select(grids=[BILLION], limit=300, vectors=[sample[-1].id])) == 1


def test_targets():
    assert {grid.title for grid in find_grids(["normalization"])} >= {"softmax", "layer_norm"}
    assert {grid.title for grid in find_grids(["matmul"])} == {"matmul"}
    assert {grid.title for grid in find_grids(["mul"])} == {"multiply"}
    with pytest.raises(ValueError, match="did you mean concat"):
        find_grids(["concatt"])


def test_a_parameter_that_never_varies_is_found():
    grid = Grid(
        ops.concat, "tame", {"dim": [0, 1]}, lambda dim: call([Input((2, dim + 1))], dim, groups=1)
    )
    assert unvaried_parameters(ops.concat, [grid]) == ["groups"]


def test_an_op_with_no_grid_or_example_fails_the_gate(cube):
    assert "grid: there is none" in gate.grid_gaps(cube)
    assert "needs a doctest" in next(gate.example_gaps(cube))


def test_expected_failures_need_a_reason_and_are_strict(device):
    grid = Grid(ops.relu, "known", {}, lambda: call(Input((40,))).expected_to_fail("wrong sign"))
    assert "expected to fail: wrong sign" in testing.judge(grid.vector(()), device).reason
    with ops.use_candidate(ops.relu, lambda x: -x):
        assert testing.judge(grid.vector(()), device).status == "xfailed"
    with pytest.raises(ValueError, match="needs a reason"):
        call().expected_to_fail("")


def test_a_stale_cache_is_exposed_by_the_neighbour(device):
    dims = {}
    grid = Grid(ops.softmax, "dims", {"dim": [0, 1]}, lambda dim: call(Input((5, 5)), dim))
    with ops.use_candidate(ops.softmax, lambda x, dim: x.softmax(dims.setdefault(x.shape, dim))):
        assert testing.judge(grid.vector((0,)), device).status == "failed"


def test_a_stage_1_op_is_swept_against_its_rule(cube, device):
    with collecting() as grids:
        sweep(cube, width=[1, 5])(lambda width: call(Input((width,))))
    vector = grids["cube"][0].vector((1,))
    outcome = testing.judge(vector, device)
    assert outcome.status == "passed" and not outcome.on_device
    cube.fallback(lambda x: x[:1])
    assert "the rule says [(5,)]" in testing.judge(vector, device).reason
