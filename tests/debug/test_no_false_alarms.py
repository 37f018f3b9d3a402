"""torch's own kernels pass as candidates, its known faults aside."""

import pytest
import torch

import ttnn_ops as ops
from sweeps import testing
from sweeps.inputs import make_arguments
from tests.torch_kernels import KERNELS, meets_a_known_fault
from ttnn_ops.registry.reference import map_tensors


@pytest.mark.parametrize("name", KERNELS)
def test_torch_passes_the_full_sweep(name, device):
    unexpected, on_device = [], 0
    with ops.use_candidate(name, KERNELS[name]):
        for vector in testing.vectors(name, suite="full"):
            outcome = testing.judge(vector, device)
            on_device += outcome.on_device and outcome.status == "passed"
            if outcome.status != "passed":
                args, _ = make_arguments(vector.arguments, device, vector.seed)
                if not meets_a_known_fault(name, *map_tensors(args, ops.Tensor, ops.to_torch)):
                    unexpected.append((vector.parameters, outcome.reason))
    assert not unexpected
    assert on_device > 100


def known_fault(reason, name, values, dtype, *others):
    mark = pytest.mark.xfail(reason=reason, strict=True, raises=ops.MismatchError)
    return pytest.param(
        name, torch.tensor(values, dtype=dtype).repeat(32), others, marks=mark, id=reason
    )


@pytest.mark.parametrize(
    ("name", "values", "others"),
    [
        known_fault("gelu of infinity is NaN", "gelu", [torch.inf, -torch.inf], torch.bfloat16),
        known_fault("silu of minus infinity is NaN", "silu", [-torch.inf], torch.float32),
        known_fault("silu underflows early", "silu", [-89.0], torch.float32),
        known_fault("layer norm overflows", "layer_norm", [1e20, -1e20], torch.float32),
        known_fault("add rounds its scalar to bfloat16", "add", [-0.1], torch.bfloat16, 0.1),
    ],
)
def test_torchs_known_faults_are_caught(name, values, others, put):
    with ops.use_candidate(name, KERNELS[name]), ops.enable_debug_decorator(summary=False):
        getattr(ops, name)(put(values), *others)
