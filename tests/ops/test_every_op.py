"""What every registered op must have and do. A new op needs no test file of its own."""

import pytest

import ttnn_ops
from sweeps import Input, gate, support, testing
from sweeps.declare import library_grids
from sweeps.trial import allowing_fallbacks, run_call
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.queries import registered_ops
from ttnn_ops.registry.reference import find_tensors

each_op = pytest.mark.parametrize("op", registered_ops(), ids=lambda op: op.name)
SMOKE = testing.vectors(*(op.name for op in registered_ops() if op.name in library_grids()))


@pytest.mark.parametrize(
    "operation", ttnn_ops.query_registered_operations(True), ids=lambda each: each.name
)
def test_it_has_a_contract_and_an_example_that_runs(operation):
    assert [*gate.contract_gaps(operation), *gate.example_gaps(operation)] == []


@each_op
def test_it_has_a_fallback_and_a_grid_that_varies_its_parameters(op):
    assert [*gate.fallback_gaps(op), *gate.grid_gaps(op)] == []


@each_op
def test_an_editor_can_see_it(op):
    module, _, name = op.name.rpartition(".")
    assert vars(getattr(ttnn_ops, module) if module else ttnn_ops)[name] is op


@pytest.mark.parametrize("vector", SMOKE, ids=lambda vector: vector.id)
def test_smoke(vector, device):
    assert testing.assert_passes(vector, device).status == "passed"


@each_op
def test_the_support_table_agrees_with_the_sweeps(op, device):
    table = support.support(op)
    assert (support.DEVICE in table.values()) == ("cpu" in backends_of(op))
    for vector in testing.vectors(op.name):
        inputs = find_tensors((vector.arguments.args, vector.arguments.kwargs), Input)
        if vector.grid.refusal is None and len({each.dtype for each in inputs}) == 1:
            assert table[inputs[0].dtype] != support.REFUSED, vector.id
    with allowing_fallbacks():
        for dtype, route in table.items():
            outcome = run_call(op, support.probe(op, dtype), device)
            if route == support.REFUSED:
                assert outcome is None, dtype
            else:
                assert (outcome.status, outcome.on_device) == ("passed", route == support.DEVICE), (
                    dtype
                )
