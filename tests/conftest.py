import os

# The tests run on every core at once, so threads must sleep while they wait.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

import pytest
import torch

import ttnn_ops

torch.set_num_threads(1)


@pytest.fixture
def device():
    with ttnn_ops.manage_device() as opened:
        yield opened


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
