"""Classify an image with a real ResNet-50, and check the result against transformers.

python examples/resnet.py
python examples/resnet.py picture.npy
python -m ttnn_ops run --enable-debug-decorator examples/resnet.py
"""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
import torch

import ttnn_ops as ttnn

MODEL = "microsoft/resnet-50"
SIDE = 224
#: The statistics of ImageNet's red, green and blue, which the model was trained with.
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
REQUIRED_PCC = 0.999


class Convolution:
    """A transformers convolution layer, with its batch norm folded into the weight and a bias."""

    def __init__(self, layer: Any, device: ttnn.Device, dtype: ttnn.DataType) -> None:
        convolution, norm = layer.convolution, layer.normalization
        scale = norm.weight / (norm.running_var + norm.eps).sqrt()
        weight = ttnn.from_torch(convolution.weight * scale.reshape(-1, 1, 1, 1), dtype)
        bias = ttnn.from_torch(norm.bias - norm.running_mean * scale, ttnn.float32)
        self.weight = ttnn.prepare_conv_weights(weight, device=device)
        self.bias = ttnn.prepare_conv_bias(bias, device=device)
        rectifies = isinstance(getattr(layer, "activation", None), torch.nn.ReLU)
        self.config = ttnn.Conv2dConfig(activation="relu" if rectifies else None)
        names = ("out_channels", "kernel_size", "stride", "padding")
        self.sizes = {name: getattr(convolution, name) for name in names}

    def __call__(self, x: ttnn.Tensor) -> ttnn.Tensor:
        batch, height, width, channels = x.shape
        pixels, size = ttnn.conv2d(
            input_tensor=x,
            weight_tensor=self.weight,
            bias_tensor=self.bias,
            in_channels=channels,
            batch_size=batch,
            input_height=height,
            input_width=width,
            conv_config=self.config,
            return_output_dim=True,
            **self.sizes,
        )
        return ttnn.reshape(pixels, (batch, *size, -1))


class Block(NamedTuple):
    layers: Sequence[Convolution]
    shortcut: Convolution | None

    def __call__(self, x: ttnn.Tensor) -> ttnn.Tensor:
        residual = self.shortcut(x) if self.shortcut else x
        for layer in self.layers:
            x = layer(x)
        return ttnn.add(x, residual, activations=[ttnn.UnaryOpType.RELU])


class ResNet:
    """A transformers ``ResNetForImageClassification`` with ReLU activations."""

    def __init__(
        self, model: Any, device: ttnn.Device, dtype: ttnn.DataType = ttnn.bfloat16
    ) -> None:
        self.device, self.dtype = device, dtype
        self.stem = Convolution(model.resnet.embedder.embedder, device, dtype)
        self.blocks = []
        for stage in model.resnet.encoder.stages:
            for block in stage.layers:
                layers = [Convolution(layer, device, dtype) for layer in block.layer]
                projects = hasattr(block.shortcut, "convolution")
                shortcut = Convolution(block.shortcut, device, dtype) if projects else None
                self.blocks.append(Block(layers, shortcut))
        classifier = model.classifier[-1]
        self.weight, self.bias = self.upload(classifier.weight.T), self.upload(classifier.bias)

    def upload(self, values: torch.Tensor) -> ttnn.Tensor:
        return ttnn.from_torch(values, self.dtype, layout=ttnn.TILE_LAYOUT, device=self.device)

    def inputs(self, images: torch.Tensor) -> list[ttnn.Tensor]:
        """Return the arguments of `forward`, on the host, for images of shape ``[N, 3, H, W]``."""
        return [ttnn.from_torch(images.permute(0, 2, 3, 1), self.dtype, layout=ttnn.TILE_LAYOUT)]

    def __call__(self, images: torch.Tensor) -> ttnn.Tensor:
        return self.forward(*(ttnn.to_device(each, self.device) for each in self.inputs(images)))

    def forward(self, pixels: ttnn.Tensor) -> ttnn.Tensor:
        """Return the logits of normalised images."""
        x = self.stem(pixels)
        batch, height, width, channels = x.shape
        x = ttnn.max_pool2d(x, batch, height, width, channels, (3, 3), (2, 2), (1, 1))
        x = ttnn.reshape(x, (batch, (height + 1) // 2, (width + 1) // 2, channels))
        for block in self.blocks:
            x = block(x)
        features = ttnn.reshape(ttnn.global_avg_pool2d(x), (batch, -1))
        return ttnn.linear(features, self.weight, bias=self.bias, dtype=ttnn.float32)


def draw_mesh() -> torch.Tensor:
    """Return a picture of a fine wire mesh before a blue sky, as ``[H, W, 3]`` from 0 to 1."""
    y, x = torch.arange(SIDE).reshape(-1, 1, 1), torch.arange(SIDE).reshape(1, -1, 1)
    sky = torch.tensor([0.45, 0.65, 0.95]) + 0.3 * y / SIDE * torch.tensor([1.0, 0.7, 0.1])
    return torch.where((y % 8 < 2) | (x % 8 < 2), 0.15, sky)


def normalise(picture: torch.Tensor) -> torch.Tensor:
    """Turn ``[H, W, 3]`` bytes, or floats from 0 to 1, into the model's input."""
    values = picture.float() / (1 if picture.is_floating_point() else 255)
    image = ((values - torch.tensor(MEAN)) / torch.tensor(DEVIATION)).permute(2, 0, 1)[None]
    resized: torch.Tensor = torch.nn.functional.interpolate(
        image, (SIDE, SIDE), mode="bilinear", antialias=True
    )
    return resized


def load() -> Any:
    """Return the float32 transformers model."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    classifier = transformers.ResNetForImageClassification
    return classifier.from_pretrained(MODEL, dtype=torch.float32).eval()


def main() -> int:
    parser = argparse.ArgumentParser(description="Classify an image with a real ResNet-50.")
    parser.add_argument("picture", nargs="?", help="a .npy file of shape [H, W, 3], in RGB")
    parser.add_argument("--dtype", choices=["bfloat16", "float32"], default="bfloat16")
    options = parser.parse_args()
    picture = torch.from_numpy(numpy.load(options.picture)) if options.picture else draw_mesh()
    if picture.shape[2:] != (3,):
        parser.error(f"the picture has shape {tuple(picture.shape)}; expected [H, W, 3]")
    model, image = load(), normalise(picture)

    with ttnn.manage_device() as device, ttnn.manage_config("throw_exception_on_fallback", True):
        logits = ttnn.to_torch(ResNet(model, device, getattr(ttnn, options.dtype))(image))

    print("Most likely classes:")
    for probability, index in zip(*logits[0].softmax(0).topk(5), strict=True):
        print(f"{probability:7.1%}  {model.config.id2label[int(index)]}")

    with torch.no_grad():
        expected = model(image).logits
    pcc = ttnn.compare(expected, logits).pcc
    print(f"Top class of transformers: {model.config.id2label[int(expected.argmax())]}")
    print(f"PCC against transformers in float32: {pcc:.6f}")
    return int(pcc < REQUIRED_PCC or expected.argmax() != logits.argmax())


if __name__ == "__main__":
    sys.exit(main())
