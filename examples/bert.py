"""Embed sentences with a real BERT, and check the result against transformers.

python examples/bert.py "A first sentence." "A second one."
python -m ttnn_ops run --enable-debug-decorator examples/bert.py
"""

import argparse
import math
import sys
from collections.abc import Mapping
from typing import Any

import torch

import ttnn_ops as ttnn

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [
    "A cat sleeps on the warm windowsill.",
    "The kitten is napping in the sun by the window.",
    "Interest rates rose again in the third quarter.",
    "The central bank made borrowing more expensive.",
]
PROJECTIONS = ("query", "key", "value")
REQUIRED_PCC = 0.999


class Bert:
    """The encoder of a transformers ``BertModel``. `weight_dtypes` overrides single weights."""

    def __init__(
        self,
        model: Any,
        device: ttnn.Device,
        dtype: ttnn.DataType = ttnn.bfloat16,
        weight_dtypes: Mapping[str, ttnn.DataType] | None = None,
    ) -> None:
        self.config, self.device, self.dtype = model.config, device, dtype
        self.weights = {}
        for name, values in model.named_parameters():
            # A linear layer's weight is stored as [inputs, outputs].
            stored = values.T if values.ndim == 2 and "embeddings" not in name else values
            self.weights[name] = self.upload(stored, (weight_dtypes or {}).get(name, dtype))

    def upload(self, values: torch.Tensor, dtype: ttnn.DataType) -> ttnn.Tensor:
        return ttnn.from_torch(values, dtype, layout=ttnn.TILE_LAYOUT, device=self.device)

    def linear(self, x: ttnn.Tensor, name: str, activation: str | None = None) -> ttnn.Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return ttnn.linear(x, weight, bias=bias, activation=activation)

    def add_and_norm(self, x: ttnn.Tensor, residual: ttnn.Tensor, name: str) -> ttnn.Tensor:
        return ttnn.layer_norm(
            x,
            residual_input_tensor=residual,
            weight=self.weights[f"{name}.LayerNorm.weight"],
            bias=self.weights[f"{name}.LayerNorm.bias"],
            epsilon=self.config.layer_norm_eps,
        )

    def inputs(self, ids: torch.Tensor, attention_mask: torch.Tensor) -> list[ttnn.Tensor]:
        """Return the arguments of `forward`, on the host."""
        mask = attention_mask[:, None, None, :].float().log()
        return [ttnn.from_torch(ids), ttnn.from_torch(mask, self.dtype, layout=ttnn.TILE_LAYOUT)]

    def embed(self, ids: ttnn.Tensor) -> ttnn.Tensor:
        def look_up(table: str, indices: ttnn.Tensor) -> ttnn.Tensor:
            return ttnn.embedding(indices, self.weights[f"embeddings.{table}_embeddings.weight"])

        positions = ttnn.from_torch(torch.arange(ids.shape[1]), device=self.device)
        words = look_up("word", ids) + look_up("position", positions)
        return self.add_and_norm(words, look_up("token_type", ttnn.zeros_like(ids)), "embeddings")

    def attend(self, x: ttnn.Tensor, mask: ttnn.Tensor, name: str) -> ttnn.Tensor:
        batch, length, width = x.shape
        heads = self.config.num_attention_heads

        def project(part: str, order: tuple[int, ...]) -> ttnn.Tensor:
            projected = self.linear(x, f"{name}.{part}")
            return ttnn.permute(ttnn.reshape(projected, (batch, length, heads, -1)), order)

        query = project("query", (0, 2, 1, 3)) * (1 / math.sqrt(width // heads))
        scores = query @ project("key", (0, 2, 3, 1))
        probabilities = ttnn.softmax(scores + mask, dim=-1)
        context = probabilities @ project("value", (0, 2, 1, 3))
        return ttnn.reshape(ttnn.transpose(context, 1, 2), (batch, length, width))

    def __call__(self, ids: torch.Tensor, attention_mask: torch.Tensor) -> ttnn.Tensor:
        inputs = self.inputs(ids, attention_mask)
        return self.forward(*(ttnn.to_device(each, self.device) for each in inputs))

    def forward(self, ids: ttnn.Tensor, mask: ttnn.Tensor) -> ttnn.Tensor:
        """Return each token's final hidden state."""
        x = self.embed(ids)
        for index in range(self.config.num_hidden_layers):
            layer = f"encoder.layer.{index}"
            context = self.attend(x, mask, f"{layer}.attention.self")
            attended = self.linear(context, f"{layer}.attention.output.dense")
            x = self.add_and_norm(attended, x, f"{layer}.attention.output")
            expanded = self.linear(x, f"{layer}.intermediate.dense", activation="gelu")
            contracted = self.linear(expanded, f"{layer}.output.dense")
            x = self.add_and_norm(contracted, x, f"{layer}.output")
        return x

    def pool(self, hidden: ttnn.Tensor, attention_mask: torch.Tensor) -> ttnn.Tensor:
        """Average each sentence's real tokens."""
        shares = self.upload(token_shares(attention_mask), ttnn.float32)
        return ttnn.sum(ttnn.multiply(hidden, shares, dtype=ttnn.float32), dim=1)


class FusedBert(Bert):
    """The same encoder with one projection for all heads, and attention as one op."""

    def __init__(self, model: Any, device: ttnn.Device, dtype: ttnn.DataType = ttnn.bfloat16):
        super().__init__(model, device, dtype)
        for index in range(self.config.num_hidden_layers):
            name = f"encoder.layer.{index}.attention.self"
            for kind in ("weight", "bias"):
                parts = [self.weights.pop(f"{name}.{part}.{kind}") for part in PROJECTIONS]
                self.weights[f"{name}.{kind}"] = ttnn.concat(parts, -1)

    def attend(self, x: ttnn.Tensor, mask: ttnn.Tensor, name: str) -> ttnn.Tensor:
        heads = ttnn.transformer.split_query_key_value_and_split_heads(
            self.linear(x, name), num_heads=self.config.num_attention_heads, transpose_key=False
        )
        context = ttnn.transformer.scaled_dot_product_attention(
            *heads, attn_mask=mask, is_causal=False
        )
        return ttnn.transformer.concatenate_heads(context)


def token_shares(attention_mask: torch.Tensor) -> torch.Tensor:
    return (attention_mask / attention_mask.sum(1, keepdim=True)).unsqueeze(-1)


def load(sentences: list[str]) -> tuple[Any, torch.Tensor, torch.Tensor]:
    """Return the float32 transformers model, the sentences' token ids and their mask."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokens = tokenizer(sentences, padding=True, truncation=True, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(MODEL, dtype=torch.float32).eval()
    return model, tokens["input_ids"], tokens["attention_mask"]


def main() -> int:
    parser = argparse.ArgumentParser(description="Embed sentences with a real BERT.")
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    parser.add_argument("--dtype", choices=["bfloat16", "float32"], default="bfloat16")
    options = parser.parse_args()
    model, ids, mask = load(options.sentences)

    with ttnn.manage_device() as device, ttnn.manage_config("throw_exception_on_fallback", True):
        bert = Bert(model, device, getattr(ttnn, options.dtype))
        embeddings = ttnn.to_torch(bert.pool(bert(ids, mask), mask))

    directions = torch.nn.functional.normalize(embeddings)
    print("Cosine similarity to each sentence:")
    for sentence, row in zip(options.sentences, directions @ directions.T, strict=True):
        print(*(f"{value:6.2f}" for value in row), "", sentence)

    with torch.no_grad():
        expected = (model(ids, attention_mask=mask).last_hidden_state * token_shares(mask)).sum(1)
    pcc = ttnn.compare(expected, embeddings).pcc
    print(f"PCC against transformers in float32: {pcc:.6f}")
    return int(pcc < REQUIRED_PCC)


if __name__ == "__main__":
    sys.exit(main())
