"""Ordinary architectures, at tiny sizes, run wholly on the device. A fallback is an error here."""

from collections import Counter

import pytest
import torch
import transformers as hf
from torch import nn
from torch.testing import assert_close

import ttnn_ops

SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4}
TEXT = SIZES | {"intermediate_size": 48, "vocab_size": 50, "bos_token_id": 1, "eos_token_id": None}
PADDING = torch.tensor([[0] * 3 + [1] * 6, [1] * 9])


def tokens():
    return {"input_ids": torch.randint(3, 50, (2, 9)), "attention_mask": PADDING}


def pixels():
    return {"pixel_values": torch.randn(2, 3, 16, 16)}


def encoder_inputs():
    return {"src": torch.randn(2, 9, 32), "src_key_padding_mask": PADDING == 0}


def decoder_inputs():
    return {"tgt": torch.randn(2, 5, 32), "memory": torch.randn(2, 9, 32)}


def image_decoder():
    return nn.Sequential(
        *(nn.Conv2d(3, 8, 3, 2, 1), nn.GroupNorm(2, 8), nn.SiLU(), nn.Upsample(scale_factor=2)),
        *(nn.ConvTranspose2d(8, 4, 2, 2), nn.BatchNorm2d(4), nn.LogSoftmax(1)),
    )


#: A model, its inputs, and how often some ops are called: whole layers, and few copies.
MODELS = {
    "bert": (lambda: hf.BertModel(hf.BertConfig(**TEXT)), tokens, {"linear": 7, "permute": 3}),
    "gpt2": (lambda: hf.GPT2Model(hf.GPT2Config(**TEXT)), tokens, {"gelu": 1, "tanh": 0}),
    "llama": (
        lambda: hf.LlamaModel(hf.LlamaConfig(**TEXT, num_key_value_heads=2)),
        tokens,
        {"rms_norm": 3, "expand": 0, "cos": 0, "experimental.rotary_embedding": 2},
    ),
    "vit": (
        lambda: hf.ViTModel(hf.ViTConfig(**TEXT, image_size=16, patch_size=8)),
        pixels,
        {"transformer.scaled_dot_product_attention": 1},
    ),
    "resnet": (
        lambda: hf.ResNetModel(hf.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[2])),
        pixels,
        {"conv2d": 8, "permute": 1, "mac": 0},
    ),
    "encoder": (
        lambda: nn.TransformerEncoderLayer(32, 4, 48, batch_first=True, norm_first=True),
        encoder_inputs,
        {"layer_norm": 2},
    ),
    "decoder": (
        lambda: nn.TransformerDecoderLayer(32, 4, 48, batch_first=True),
        decoder_inputs,
        {"transformer.scaled_dot_product_attention": 2},
    ),
    "image decoder": (
        image_decoder,
        lambda: {"input": pixels()["pixel_values"]},
        {"group_norm": 1},
    ),
}


def first(result):
    return result if isinstance(result, torch.Tensor) else result[0]


@pytest.mark.parametrize(
    ("name", "dtype"), [*((name, torch.float32) for name in MODELS), ("llama", torch.bfloat16)]
)
def test_a_model_matches_eager(name, dtype):
    build, inputs, calls = MODELS[name]
    model = build().eval().to(dtype)
    for key, tensor in model.state_dict().items():
        if "norm" in key.lower() and tensor.is_floating_point():
            tensor.uniform_(0.5, 1.5)
    ours = torch.compile(model, backend="ttnn_ops")
    tolerance = 1e-5 if dtype is torch.float32 else 0.03
    for given in (inputs(), inputs()):
        assert_close(first(ours(**given)), first(model(**given)), rtol=tolerance, atol=tolerance)
    with ttnn_ops.enable_debug_decorator(summary=False) as report:
        ours(**given)
    counts = Counter(record.op for record in report.records)
    assert {op: counts[op] for op in calls} == calls
    assert {record.module for record in report.records} <= dict(model.named_modules()).keys()
    if name == "bert":
        products = [record for record in report.records if record.op == "linear"]
        assert products[3].module == "encoder.layer.0.attention.output.dense"
        assert "modeling_bert.py:" in products[3].location


def test_generation_compiles_and_captures_nothing_for_later_lengths(captures):
    model = hf.GPT2LMHeadModel(hf.GPT2Config(**TEXT)).eval()
    settings = tokens() | {"output_logits": True, "return_dict_in_generate": True}
    expected = model.generate(**settings, max_new_tokens=8)
    model.forward = torch.compile(model.forward, backend="ttnn_ops")
    for _ in range(3):
        model.generate(**settings, max_new_tokens=4)
    captures.clear()
    with torch.compiler.set_stance("fail_on_recompile"):
        found = model.generate(**settings, max_new_tokens=8)
    assert_close(found.logits, expected.logits)
    assert not captures
