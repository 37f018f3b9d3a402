"""What convolutions, pools and resampling mean, apart from their fallbacks."""

import math

import pytest
import torch
from torch.nn import functional

import ttnn_ops as ttnn

pytestmark = pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")


def upload(images, device=None):
    return ttnn.from_torch(images.movedim(1, -1), device=device)


def assert_pixels(tensor, images):
    expected = images.movedim(1, -1)
    torch.testing.assert_close(ttnn.to_torch(tensor).reshape(expected.shape), expected)


def layer(images, out_channels, kernel_size):
    names = ("batch_size", "in_channels", "input_height", "input_width")
    sizes = dict(zip(names, images.shape, strict=True))
    return {"out_channels": out_channels, "kernel_size": kernel_size, **sizes}


def test_host_operands_come_back_prepared_and_can_be_used_again(device):
    x, weight, bias = torch.randn(2, 4, 7, 6), torch.randn(6, 2, 3, 2), torch.randn(6)
    given = {"input_tensor": upload(x), "device": device, "groups": 2, **layer(x, 6, (3, 2))}
    given |= {"stride": (2, 1), "padding": (1, 0, 2, 3)}
    y, size, (prepared, row) = ttnn.conv2d(
        weight_tensor=ttnn.from_torch(weight),
        bias_tensor=ttnn.from_torch(bias),
        return_output_dim=True,
        return_weights_and_bias=True,
        **given,
    )
    expected = functional.conv2d(functional.pad(x, (2, 3, 1, 0)), weight, bias, (2, 1), groups=2)
    assert (y.shape, size, y.layout) == ((1, 1, 60, 6), (3, 10), ttnn.TILE_LAYOUT)
    assert prepared.device() is row.device() is device
    assert_pixels(y, expected)
    assert_pixels(ttnn.conv2d(weight_tensor=prepared, bias_tensor=row, **given), expected)


def test_a_host_weight_is_prepared_once_and_follows_the_config(device):
    x, weight = torch.ones(1, 1, 1, 1), ttnn.from_torch(torch.full((1, 1, 1, 1), 1 + 2**-10))
    given = {"input_tensor": upload(x, device), "weight_tensor": weight, **layer(x, 1, (1, 1))}
    config = ttnn.Conv2dConfig()
    calls = [ttnn.conv2d(conv_config=config, return_weights_and_bias=True, **given) for _ in "ab"]
    assert calls[0][1][0].cell[0] is calls[1][1][0].cell[0]
    assert calls[0][0].item() == 1 + 2**-10
    config.weights_dtype = ttnn.bfloat16
    assert ttnn.conv2d(conv_config=config, **given).item() == 1
    config.activation = "tanh"
    assert ttnn.conv2d(conv_config=config, **given).item() == pytest.approx(math.tanh(1))


def test_errors_name_the_shape_of_the_host_weight(device):
    x = torch.ones(1, 2, 3, 3)
    given = {"input_tensor": upload(x), "weight_tensor": ttnn.from_torch(torch.ones(4, 3, 2, 1))}
    with pytest.raises(
        ttnn.ArgumentError, match=r"^conv2d: weight_tensor has shape \(4, 3, 2, 1\)"
    ):
        ttnn.conv2d(device=device, **given, **layer(x, 4, (3, 1)))
    with pytest.raises(ttnn.ArgumentError, match="pass device"):
        ttnn.conv2d(**given, **layer(x, 4, (3, 1)))


def test_replicated_padding_repeats_the_edge(device):
    y, length = ttnn.conv1d(
        input_tensor=upload(torch.tensor([[[1.0, 2.0, 4.0]]]), device),
        weight_tensor=ttnn.from_torch(torch.tensor([[[1.0, 10.0]]])),
        in_channels=1,
        out_channels=1,
        batch_size=1,
        input_length=3,
        kernel_size=2,
        padding=(2, 1),
        conv_config=ttnn.Conv1dConfig(padding_mode=ttnn.PaddingMode.Replicate),
        return_output_dim=True,
    )
    assert (ttnn.to_torch(y).flatten().tolist(), length) == ([11, 11, 21, 42, 44], 5)


@pytest.mark.parametrize("mirror_kernel", [True, False])
@pytest.mark.parametrize("place", ["host", "device", "prepared"])
def test_transposed_convolution_is_torchs(device, mirror_kernel, place):
    x, weight = torch.randn(2, 4, 5, 3), torch.randn(4, 3, 3, 2)
    window = {"stride": (2, 3), "padding": (1, 0), "output_padding": (1, 2), "dilation": (1, 2)}
    options = {"groups": 2, "mirror_kernel": mirror_kernel, "device": device}
    given = ttnn.from_torch(
        weight if mirror_kernel else weight.flip(2, 3), device=device if place == "device" else None
    )
    if place == "prepared":
        given = ttnn.prepare_conv_transpose2d_weights(given, **options)
    y = ttnn.conv_transpose2d(
        input_tensor=upload(x), weight_tensor=given, **layer(x, 6, (3, 2)), **window, **options
    )
    assert_pixels(y, functional.conv_transpose2d(x, weight, groups=2, **window))


@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize("window", [(3, 2, 1), (2, 3, 1), (4, 3, 0)])
def test_pools_are_torchs(device, window, ceil_mode):
    x = torch.randn(2, 3, 8, 5)
    given = (upload(x, device), 2, 8, 5, 3, *window)
    found = ttnn.max_pool2d(*given, ceil_mode=ceil_mode, return_indices=True)
    values, indices = functional.max_pool2d(x, *window, 1, ceil_mode, return_indices=True)
    assert_pixels(found[0], values)
    assert_pixels(found[1], indices.to(torch.uint16))
    for counts_padding in (False, True):
        expected = functional.avg_pool2d(x, *window, ceil_mode, counts_padding)
        assert_pixels(ttnn.avg_pool2d(*given, ceil_mode, counts_padding), expected)


def test_padding_never_wins_a_maximum(device):
    x = upload(torch.tensor([[[[-math.inf, -math.inf, -3.0]]]]), device)
    found = ttnn.max_pool2d(x, 1, 1, 3, 1, (3, 3), (1, 1), (1, 1), return_indices=True)
    values, indices = (ttnn.to_torch(each).flatten().tolist() for each in found)
    assert (values, indices) == ([-math.inf, -3, -3], [0, 2, 2])


@pytest.mark.parametrize("scale", [2, (3, 5), (1.5, 0.5)])
def test_upsample_is_torchs_and_nearest_is_exact(device, scale):
    x = torch.randn(2, 3, 6, 4)
    nearest = ttnn.to_torch(ttnn.upsample(upload(x, device), scale))
    assert torch.equal(nearest.movedim(-1, 1), functional.interpolate(x, scale_factor=scale))
    expected = functional.interpolate(x, scale_factor=scale, mode="bilinear")
    assert_pixels(ttnn.upsample(upload(x, device), scale, mode="bilinear"), expected)


@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
@pytest.mark.parametrize("align_corners", [False, True])
def test_a_precomputed_grid_reads_the_same_points(device, mode, align_corners):
    x, points = torch.randn(2, 3, 5, 7), torch.randn(2, 3, 4, 2)
    options = {"mode": mode, "align_corners": align_corners}
    grid = ttnn.prepare_grid_sample_grid(
        ttnn.from_torch(points), [2, 5, 7, 3], output_dtype=ttnn.float32, **options
    )
    y = ttnn.grid_sample(upload(x, device), grid.to(device), use_precomputed_grid=True, **options)
    assert_pixels(y, functional.grid_sample(x, points, **options))


@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
def test_rotation_is_anticlockwise_about_its_centre(device, mode):
    x = torch.arange(6.0).reshape(1, 1, 2, 3)
    turned = ttnn.rotate(upload(x, device), 90, expand=True, interpolation_mode=mode)
    assert_pixels(turned, x.rot90(1, (2, 3)))
    halfway = ttnn.rotate(upload(x, device), 180, center=(1, 1), fill=9, interpolation_mode=mode)
    assert_pixels(halfway, torch.tensor([[[[4.0, 3, 9], [1, 0, 9]]]]))
