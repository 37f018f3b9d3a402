import logging

import pytest
import torch

import ttnn_ops
from ttnn_ops.pytorch import run


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    # Pytest gives the real logger a handler, and torch then prints every graph to it.
    monkeypatch.setattr(torch._logging._internal, "trace_log", logging.Logger("unheard"))
    torch.compiler.reset()
    ttnn_ops.reset_fallback_counts()
    with torch.no_grad():
        yield


@pytest.fixture
def captures(monkeypatch):
    """The inputs of each stretch that is captured."""
    seen, capture = [], run.capture

    def noting(device, function, inputs):
        seen.append([tuple(each.shape) for each in inputs])
        return capture(device, function, inputs)

    monkeypatch.setattr(run, "capture", noting)
    return seen
