import copy

import torch
from torch import nn

import ttnn_ops as ttnn
from ttnn_ops.dot_access import make_dot_access_dict
from ttnn_ops.model_preprocessing import (
    fold_batch_norm2d_into_conv2d,
    infer_ttnn_module_args,
    preprocess_model_parameters,
)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(5, 4)
        self.layers = nn.ModuleList([nn.Sequential(nn.Linear(4, 3), nn.ReLU(), nn.LayerNorm(3))])
        self.gain = nn.Parameter(torch.ones(3))


def test_default_conversions(device):
    model = Model()
    parameters = preprocess_model_parameters(initialize_model=lambda: model, device=device)
    linear, norm = parameters.layers[0][0], parameters.layers[0][2]
    tensors = linear.weight, linear.bias, norm.weight, parameters.table.weight, parameters.gain
    assert [repr(tensor.spec) for tensor in tensors] == [
        "bfloat16[4, 3] TILE",
        "bfloat16[1, 3] TILE",
        "bfloat16[1, 3] TILE",
        "bfloat16[5, 4] ROW_MAJOR",
        "bfloat16[3] ROW_MAJOR",
    ]
    assert all(tensor.device() is device for tensor in tensors)
    assert torch.equal(linear.weight.to_torch(), model.layers[0][0].weight.T.bfloat16())
    assert 1 not in parameters.layers[0] and not hasattr(parameters, "absent")


def test_custom_conversions():
    def custom(module, name):
        return {"inner": {"name": name}} if isinstance(module, nn.LayerNorm) else {}

    parameters = ttnn.model_preprocessing.preprocess_model_parameters(
        initialize_model=Model,
        custom_preprocessor=custom,
        convert_to_ttnn=lambda module, name: name == "top.table",
        prefix="top",
    )
    assert parameters.layers[0][2].inner.name == "top.layers.0.2"
    assert isinstance(parameters.table.weight, ttnn.Tensor)
    assert parameters.layers[0][0].weight.size() == (4, 3)


def test_a_folded_batch_norm_gives_the_same_values():
    conv, norm, x = nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3).eval(), torch.randn(1, 2, 5, 5)
    for values in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
        nn.init.uniform_(values, 0.5, 2)
    folded = nn.functional.conv2d(x, *fold_batch_norm2d_into_conv2d(conv, norm))
    torch.testing.assert_close(folded, norm(conv(x)))


def test_module_arguments_hold_each_input_size():
    model = nn.Sequential(nn.Conv2d(2, 3, 3, stride=2), nn.Sequential(nn.MaxPool2d(2)))
    found = infer_ttnn_module_args(model=model, run_model=lambda run: run(torch.ones(4, 2, 9, 11)))
    assert (found[0].batch_size, found[0].input_width, found["0"].stride) == (4, 11, (2, 2))
    assert (found[1][0].input_channels, found[1][0].input_height) == (3, 4)


def test_parameters_can_be_copied(device):
    parameters = preprocess_model_parameters(initialize_model=Model, device=device)
    copied = copy.deepcopy(make_dot_access_dict({"on": {"device": device}, "all": parameters}))
    ttnn.add_(parameters.gain, 1)
    assert copied.on.device is device
    assert copied.all.gain.to_list() == [1, 1, 1]
