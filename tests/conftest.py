import os
from typing import Unpack

# The tests run on every core at once, so threads must sleep while they wait.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

import pytest
import torch

import ttnn_ops
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import unary
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan

torch.set_num_threads(1)


@pytest.fixture
def device():
    with ttnn_ops.manage_device() as opened:
        yield opened


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def put(device):
    """Put a torch tensor, or nested lists of floats, on the device."""

    def upload(values, dtype=None, **options):
        return ttnn_ops.from_torch(torch.as_tensor(values), dtype, device=device, **options)

    return upload


@pytest.fixture
def declare():
    """Register ops for the length of one test."""
    before = set(OPERATIONS)
    ttnn_ops.reset_fallback_counts()
    yield op
    for name in set(OPERATIONS) - before:
        del OPERATIONS[name]


@pytest.fixture
def cube(declare):
    """An op at stage 1: it has a fallback and no kernel."""

    @declare(accuracy=Accuracy.POINTWISE, family="unary")
    def cube(input_tensor: ttnn_ops.Tensor, **placement: Unpack[Placement]) -> Plan:
        return unary("cube", input_tensor)

    cube.fallback(lambda x: x**3)
    return cube
