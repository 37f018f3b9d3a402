"""Weights, the options that change their dtype, and finding the modules that tolerate it."""

import copy
import gc
from collections import OrderedDict

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import ttnn_ops
from ttnn_ops.pytorch import weights


def compiled(model, **options):
    return torch.compile(model, backend="ttnn_ops", options=options)


@pytest.fixture
def model():
    block = nn.Sequential(OrderedDict(conv=nn.Conv2d(16, 16, (3, 2)), norm=nn.BatchNorm2d(16)))
    block.norm.running_mean.normal_()
    layers = OrderedDict(block=block, flat=nn.Flatten(), head=nn.Linear(32, 16))
    return nn.Sequential(layers).eval()


@pytest.fixture
def x():
    return torch.randn(2, 16, 3, 3)


@pytest.fixture
def uploads(monkeypatch):
    seen, store = [], weights.store
    monkeypatch.setattr(weights, "store", lambda *args: seen.append(args[1]) or store(*args))
    return seen


def test_weights_are_converted_once_for_all_shapes(model, x, uploads, captures):
    ours = compiled(model)
    for _ in range(3):
        assert_close(ours(x), model(x))
    assert len(captures) == 1
    assert_close(ours(x.repeat(2, 1, 1, 1)), model(x).repeat(2, 1))
    assert len(uploads) == 4


def test_every_way_to_change_a_weight_is_seen(model, x, uploads):
    ours, head = compiled(model), model.head
    changes = [
        lambda: head.weight[3, 5].add_(1),
        lambda: head.weight.data.mul_(2),
        lambda: setattr(head.weight, "data", torch.randn(16, 32)),
        lambda: setattr(head, "weight", nn.Parameter(torch.randn(16, 32))),
        lambda: model.block.norm.running_mean.add_(1),
    ]
    ours(x)
    for change in changes:
        uploads.clear()
        change()
        for _ in range(3):
            assert_close(ours(x), model(x), rtol=1e-5, atol=1e-4)
        assert 1 <= len(uploads) <= 4
    model.load_state_dict({name: value * 2 for name, value in model.state_dict().items()})
    assert_close(ours(x), model(x), rtol=1e-5, atol=1e-4)


def test_weights_made_in_inference_mode_are_watched_too():
    with torch.inference_mode():
        layer, x = nn.Linear(4, 4), torch.randn(2, 4)
        ours = compiled(layer)
        ours(x)
        layer.weight.neg_()
        assert_close(ours(x), layer(x))


def test_one_graph_serves_two_models_and_forgets_a_dead_one(model, x, uploads):
    other = copy.deepcopy(model)
    other.head.bias.add_(1)
    call = torch.compile(lambda model, x: model(x), backend="ttnn_ops")
    for each in (model, other, model, other):
        assert_close(call(each, x), each(x))
    assert len(uploads) == 8
    gc.collect()
    held = len(weights._UPLOADS)
    del other, each
    gc.collect()
    assert len(weights._UPLOADS) == held - 4


def test_options_choose_each_modules_dtype(model, x, device):
    ours = compiled(
        model, weight_dtype="bfloat4_b", module_dtypes={"bl*": ttnn_ops.bfloat8_b}, device=device
    )
    with ttnn_ops.enable_debug_decorator(summary=False) as report:
        checked = ours(x)
    found = {each.module: each for each in report.records if each.op in ("conv2d", "linear")}
    assert "bfloat8_b" in found["block.conv"].inputs[1]
    assert "bfloat4_b" in found["head"].inputs[1]
    assert found["block.conv"].global_pcc > 0.9999 > found["head"].global_pcc
    head = copy.deepcopy(model.head)
    head.weight.copy_(ttnn_ops.from_torch(head.weight.t(), ttnn_ops.bfloat4_b).to_torch().t())
    assert_close(checked, head(model[:2](x)), rtol=0, atol=0.02)
    assert_close([ours(x), ours(x)], [checked, checked])
    device.close()
    with pytest.raises(ttnn_ops.ArgumentError, match="closed"):
        ours(x)


def test_blame_ranks_modules(model, x):
    ours = compiled(model, weight_dtype="bfloat8_b", module_dtypes={"block.conv": "bfloat4_b"})
    first, second = ttnn_ops.blame(lambda: ours(x), top=2, smallest_share=1e-4)
    assert (first.module, first.dtype, second.module) == ("block.conv", "bfloat4_b", "head")
    assert first.share > 0.9
    assert "block.conv" in str(first)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"options": {"weights_dtype": "bfloat8_b"}}, "no option 'weights_dtype'"),
        ({"options": {"weight_dtype": "int32"}}, "weight_dtype is 'int32'"),
        ({"options": {"module_dtypes": ["head"]}}, "module_dtypes is"),
        ({"options": {"backend": "tpu"}}, "backend is 'tpu'"),
        ({"options": {"device": "cpu"}}, "device is"),
        ({"mode": "max-autotune"}, "no modes"),
    ],
)
def test_bad_options_are_refused(settings, message):
    with pytest.raises(RuntimeError, match=message):
        torch.compile(lambda x: x + 1, backend="ttnn_ops", **settings)(torch.ones(1))


def test_a_misspelt_module_is_reported(model, x):
    with pytest.warns(UserWarning, match="'haed'.* names no module"):
        compiled(model, module_dtypes={"haed": "bfloat8_b"})(x)


def test_rounded_weights_refuse_gradients():
    with torch.enable_grad():
        result = compiled(nn.Linear(4, 4), weight_dtype="bfloat8_b")(torch.ones(1, 4))
        with pytest.raises(ttnn_ops.ArgumentError, match="no gradients"):
            result.sum().backward()
