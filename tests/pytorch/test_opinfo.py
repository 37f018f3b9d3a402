"""Torch's own samples give eager's result, for every ATen op that is lowered."""

import functools
import itertools
import random
from collections import Counter

import pytest
import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from ttnn_ops.pytorch import rewrites
from ttnn_ops.pytorch.lowerings import LOWERINGS

pytestmark = [pytest.mark.opinfo, pytest.mark.filterwarnings("ignore")]

#: These have no OpInfo of their own, and the names after them reach them.
INDIRECT = """
    _adaptive_avg_pool2d _native_batch_norm_legit_no_training _softmax _to_copy _unsafe_index
    _scaled_dot_product_flash_attention_for_cpu _unsafe_view alias convolution copy detach index
    lift_fresh_copy max_pool2d_with_indices
"""
FUNCTIONAL = """
    adaptive_avg_pool2d avg_pool1d avg_pool2d batch_norm conv1d conv2d conv_transpose1d
    conv_transpose2d group_norm layer_norm linear max_pool1d max_pool2d pad relu6
    scaled_dot_product_attention
"""
OTHERS = "__getitem__ __rpow__ all bool float index_copy int matmul reshape softmax split to where"
#: Their samples hold uninitialised memory.
UNCOMPARABLE = {"empty"}
OPS = {each: each.overloadpacket.__name__ for each in LOWERINGS if hasattr(each, "overloadpacket")}
NAMES = {*OPS.values(), *FUNCTIONAL.split(), *OTHERS.split()} - {*INDIRECT.split(), *UNCOMPARABLE}
DTYPES = [torch.float32, torch.bfloat16, torch.int64, torch.bool]
SAMPLES_PER_GRAPH = 32
#: For one OpInfo and dtype. Of more, such as the max pools' thousands, a fixed draw runs.
MOST_SAMPLES = 160

SAMPLES, REACHED = Counter(), set()


@functools.cache
def opinfos():
    from torch.testing._internal.common_methods_invocations import op_db

    found = {}
    for info in op_db:
        found.setdefault(info.name.removeprefix("nn.functional."), []).append(info)
    return found


@pytest.fixture(autouse=True)
def noting_lowerings(monkeypatch):
    def noted(target, lowering, *args, **kwargs):
        result = lowering(*args, **kwargs)
        REACHED.add(target)
        return result

    for target, lowering in LOWERINGS.items():
        monkeypatch.setitem(LOWERINGS, target, functools.partial(noted, target, lowering))
    # Folded, an op with no inputs would never get to its lowering.
    monkeypatch.setattr(rewrites, "_has_fixed_shape", lambda node: False)


def widened(tensor):
    return tensor.double() if tensor.is_floating_point() else tensor.clone()


def computed(result):
    """Make the device compute a result. Torch itself would make a view that is only returned."""
    if isinstance(result, list | tuple):
        return [computed(each) for each in result]
    return torch.ops.aten.alias(result).detach().clone()


def check(op, call, found):
    """Where the result is not eager's to torch's own tolerance, it is as near to float64's."""
    args, kwargs = tree_map_only(torch.Tensor, torch.clone, call)
    expected = computed(op(*args, **kwargs))
    try:
        torch.testing.assert_close(found, expected, equal_nan=True)
    except AssertionError:
        args, kwargs = tree_map_only(torch.Tensor, widened, call)
        results = map(tree_leaves, (found, expected, op(*args, **kwargs)))
        for ours, eager, exact in zip(*results, strict=True):
            if not eager.is_floating_point() or ours.dtype != eager.dtype:
                raise
            eagers_error = (eager - exact).nan_to_num(0, 0, 0).abs().max().item()
            rtol = torch.finfo(eager.dtype).eps
            torch.testing.assert_close(
                ours.double(), exact.double(), rtol=rtol, atol=2 * eagers_error, equal_nan=True
            )


@pytest.mark.parametrize("name", sorted(NAMES))
def test_samples(name):
    for info, dtype in itertools.product(opinfos()[name], DTYPES):
        if not info.supports_dtype(dtype, "cpu"):
            continue
        op = getattr(torch.nn.functional, name) if "attention" in name else info.op
        calls = [
            ((sample.input, *sample.args), sample.kwargs)
            for sample in info.sample_inputs("cpu", dtype)
            if not sample.kwargs.get("dropout_p")
        ]
        if len(calls) > MOST_SAMPLES:
            calls = random.Random(0).sample(calls, MOST_SAMPLES)
        for start in range(0, len(calls), SAMPLES_PER_GRAPH):
            batch = calls[start : start + SAMPLES_PER_GRAPH]
            copies = tree_map_only(torch.Tensor, torch.clone, batch)
            torch.compiler.reset()
            compiled = torch.compile(
                lambda batch, op=op: [computed(op(*args, **kwargs)) for args, kwargs in batch],
                backend="ttnn_ops",
                dynamic=False,
                fullgraph=True,
            )
            # The first call runs op by op while it captures, and the second replays.
            for results in (compiled(copies), compiled(copies)):
                for number, (call, found) in enumerate(zip(batch, results, strict=True), start):
                    try:
                        check(op, call, found)
                    except AssertionError as error:
                        error.add_note(f"{info.full_name}, {dtype}, sample {number}: {call}")
                        raise
        SAMPLES[info.full_name] += len(calls)


def test_the_samples_reached_every_lowered_op():
    if not SAMPLES:
        pytest.skip("it counts what test_samples ran in this process")
    print(f"{SAMPLES.total():,} samples of {len(SAMPLES)} OpInfos reached {len(REACHED)} overloads")
    assert set(OPS.values()) - set(map(OPS.get, REACHED)) <= UNCOMPARABLE
