"""The ResNet example, on a tiny model with random weights."""

import pytest
import torch

import ttnn_ops
from examples import resnet

transformers = pytest.importorskip("transformers")


@pytest.mark.parametrize(
    ("layer_type", "dtype", "tolerance"),
    [("bottleneck", ttnn_ops.bfloat16, 0.02), ("basic", ttnn_ops.float32, 1e-5)],
)
def test_logits_match_transformers_with_every_op_checked(device, layer_type, dtype, tolerance):
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[16, 24], depths=[2, 1], layer_type=layer_type, num_labels=10
    )
    model = transformers.ResNetForImageClassification(config).eval().requires_grad_(False)
    # A new batch norm does nothing, which would hide a wrong folding.
    for norm in model.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            for values in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
                values.uniform_(0.5, 1.5)
    images = torch.randn(2, 3, 33, 38)

    with ttnn_ops.enable_debug_decorator(summary=False) as report:
        logits = ttnn_ops.to_torch(resnet.ResNet(model, device, dtype)(images))

    assert {"conv2d", "max_pool2d", "linear"} <= {record.op for record in report.records}
    assert not report.failures and not report.unchecked
    assert report.records[-1].global_pcc > resnet.REQUIRED_PCC
    expected = model(images).logits
    assert (logits - expected).norm() < tolerance * expected.norm()


def test_bytes_and_floats_give_the_same_input():
    picture = torch.randint(256, (40, 50, 3), dtype=torch.uint8)
    image = resnet.normalise(picture)
    assert image.shape == (1, 3, 224, 224)
    torch.testing.assert_close(image, resnet.normalise(picture / 255))
