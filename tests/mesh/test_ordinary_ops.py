"""An op with no code for meshes gives each shard what it gives one device."""

import itertools

import pytest

import ttnn_ops as ttnn
from sweeps import testing
from sweeps.inputs import Input, TheDevice, make_arguments
from sweeps.trial import allowing_fallbacks
from ttnn_ops.core.formats import same_bits
from ttnn_ops.core.tensor import store_shards, wrap
from ttnn_ops.registry.queries import registered_ops
from ttnn_ops.registry.reference import find_tensors, map_tensors

SEEDS = (0, 50)
# Ops of one module reach the mesh in one way. Collectives and unseeded draws differ by design.
BY_MODULE = {
    op.function.__module__.rpartition(".")[2]: op
    for op in registered_ops()
    if op.family != "ccl" and "seed" not in op.parameters.own
}


@pytest.mark.parametrize("mesh", [(1, 2)], indirect=True, ids=str)
@pytest.mark.parametrize("op", BY_MODULE.values(), ids=lambda op: op.name)
def test_each_shard_matches_one_device(op, mesh, device):
    vector = next(each for each in testing.vectors(op.name) if each.grid.refusal is None)
    arguments, positions = vector.arguments, itertools.count()

    def on_mesh(given):
        if not isinstance(given, Input):
            return mesh
        spec = ttnn.TensorSpec(given.shape, given.dtype, given.layout, given.memory_config, mesh)
        position = next(positions)
        return wrap(spec, [store_shards([given.generate(seed + position) for seed in SEEDS], spec)])

    def results(args, kwargs):
        with allowing_fallbacks():
            return find_tensors(op(*args, **kwargs), ttnn.Tensor)

    expected = [results(*make_arguments(arguments, device, seed)) for seed in SEEDS]
    with ttnn.enable_debug_decorator(summary=False):
        found = results(
            *map_tensors((arguments.args, arguments.kwargs), (Input, TheDevice), on_mesh)
        )
    assert found
    for result, *wholes in zip(found, *expected, strict=True):
        for shard, whole in zip(ttnn.get_device_tensors(result), wholes, strict=True):
            assert same_bits(shard.to_torch(), whole.to_torch())
