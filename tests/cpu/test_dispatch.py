"""Compiled dispatch finds what Python cached, and counts its references right."""

import gc
import math
import sys

import numpy
import pytest
import torch

import ttnn_ops as ttnn
from ttnn_ops.registry import intercept

CALLS = {
    "tensor": lambda x: ttnn.relu(x),
    "scalars": lambda x: [ttnn.add(x, n) for n in (1, 2.0, 0.5, True, -0.0, 2**70, math.inf)],
    "numpy": lambda x: [ttnn.add(x, numpy.float32(2)), ttnn.sum(x, numpy.int64(1))],
    "static": lambda x: [ttnn.sum(x, -1, keepdim=True), ttnn.layer_norm(x, epsilon=1e-5)],
    "zero": lambda x: ttnn.layer_norm(x, epsilon=0.0),
    "list": lambda x: ttnn.concat([x] * 20, dim=0),
    "view": lambda x: ttnn.reshape(x, ttnn.Shape([4, 2])),
    "into": lambda x: ttnn.multiply(x, 1, output_tensor=x),
    "several": lambda x: ttnn.split(x, 2, 1),
    "hint": lambda x: ttnn.relu(x, queue_id=[object()], memory_config=ttnn.L1_MEMORY_CONFIG),
    "config": lambda x: ttnn.add(x, x, activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)]),
}


def values(result):
    return [values(each) for each in result] if isinstance(result, list) else result.to_list()


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_repeated_call_stays_out_of_python_and_leaks_nothing(call, put, monkeypatch):
    x = put(torch.randn(2, 4))
    expected = values(call(x))
    with monkeypatch.context() as patch:
        patch.setattr(intercept, "run", None)
        result = call(x)
    assert values(result) == expected

    def counts(calls):
        for _ in range(calls):
            call(x)
        gc.collect(0)
        held = [sys.getrefcount(each) for each in (x, x.spec, x.cell, x.cell[0])]
        return held, sys.getallocatedblocks()

    # The interpreter first fills its own free lists.
    (first, before), (second, after) = counts(2500), counts(300)
    assert first == second
    assert after - before < 50


def test_python_words_the_errors_of_a_repeated_call(put):
    table, x = put(torch.eye(2)), put([1.0])
    ttnn.embedding(put([1], ttnn.int32), table), ttnn.relu(x)
    with pytest.raises(IndexError, match=r"^embedding: .* holds index 5"):
        ttnn.embedding(put([5], ttnn.int32), table)
    ttnn.deallocate(x)
    with pytest.raises(ttnn.ArgumentError, match=r"^relu: input_tensor was deallocated"):
        ttnn.relu(x)
    endless = []
    endless.append(endless)
    with pytest.raises(RecursionError):
        ttnn.concat(endless)
