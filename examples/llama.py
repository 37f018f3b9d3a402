"""Generate text with a real Llama-style decoder and a KV cache, and check it against transformers.

python examples/llama.py "What is the capital of France?"
python -m ttnn_ops run --enable-debug-decorator examples/llama.py
"""

import argparse
import sys
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import torch

import ttnn_ops as ttnn
from ttnn_ops import experimental, transformer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = "Why is the sky blue? Answer in one sentence."
REQUIRED_PCC = 0.999


class Layer(NamedTuple):
    attention_norm: ttnn.Tensor
    qkv: ttnn.Tensor
    output: ttnn.Tensor
    mlp_norm: ttnn.Tensor
    gate: ttnn.Tensor
    up: ttnn.Tensor
    down: ttnn.Tensor
    keys: ttnn.Tensor
    values: ttnn.Tensor


class Llama:
    """A transformers ``LlamaForCausalLM`` for one user, with a cache of `capacity` tokens.

    Each token after the prompt is one replay of a trace. Its position is a tensor, which the trace
    itself advances.
    """

    def __init__(
        self,
        model: Any,
        device: ttnn.Device,
        capacity: int,
        dtype: ttnn.DataType = ttnn.bfloat16,
        weight_dtype: ttnn.DataType | None = None,
    ) -> None:
        self.config, self.device, self.dtype, self.capacity = model.config, device, dtype, capacity
        self.weight_dtype = weight_dtype
        if self.config.attention_bias or self.config.mlp_bias:
            raise ValueError("the model has biases, which this example leaves out")
        self.embeddings = self.upload(model.model.embed_tokens.weight)
        self.layers = [self.load_layer(layer) for layer in model.model.layers]
        self.norm = self.upload(model.model.norm.weight)
        self.head = self.upload_matrix(model.lm_head.weight)
        tables = model.model.rotary_emb(torch.empty(0), torch.arange(capacity)[None])
        self.tables = [self.upload(table[None], ttnn.float32) for table in tables]
        self.token, self.position = (ttnn.to_device(integers([0]), device) for _ in range(2))
        self.trace = ttnn.begin_trace_capture(device)
        rows = [ttnn.embedding(self.position, table) for table in self.tables]
        rows = [ttnn.reshape(row, (1, 1, 1, -1)) for row in rows]
        self.logits = self.forward(self.token, rows, self.position)
        self.choice = ttnn.argmax(self.logits, dim=-1)
        ttnn.plus_one(self.position)
        ttnn.end_trace_capture(device, self.trace)

    def upload(self, values: torch.Tensor, dtype: ttnn.DataType | None = None) -> ttnn.Tensor:
        dtype = dtype or self.dtype
        return ttnn.from_torch(values, dtype, layout=ttnn.TILE_LAYOUT, device=self.device)

    def upload_matrix(self, weight: torch.Tensor) -> ttnn.Tensor:
        # A linear layer's weight is stored as [inputs, outputs].
        return self.upload(weight.T, self.weight_dtype)

    def load_layer(self, layer: Any) -> Layer:
        attention, mlp = layer.self_attn, layer.mlp
        qkv = torch.cat([attention.q_proj.weight, attention.k_proj.weight, attention.v_proj.weight])
        cache = torch.zeros(1, self.config.num_key_value_heads, self.capacity, attention.head_dim)
        return Layer(
            attention_norm=self.upload(layer.input_layernorm.weight),
            qkv=self.upload_matrix(qkv),
            output=self.upload_matrix(attention.o_proj.weight),
            mlp_norm=self.upload(layer.post_attention_layernorm.weight),
            gate=self.upload_matrix(mlp.gate_proj.weight),
            up=self.upload_matrix(mlp.up_proj.weight),
            down=self.upload_matrix(mlp.down_proj.weight),
            keys=self.upload(cache),
            values=self.upload(cache),
        )

    def normalise(self, x: ttnn.Tensor, weight: ttnn.Tensor) -> ttnn.Tensor:
        normalised = ttnn.rms_norm(x, weight=weight, epsilon=self.config.rms_norm_eps)
        return ttnn.typecast(normalised, self.dtype)

    def attend(
        self, x: ttnn.Tensor, layer: Layer, tables: list[ttnn.Tensor], position: ttnn.Tensor | None
    ) -> ttnn.Tensor:
        query, key, value = experimental.nlp_create_qkv_heads(
            ttnn.linear(x, layer.qkv),
            num_heads=self.config.num_attention_heads,
            num_kv_heads=self.config.num_key_value_heads,
            transpose_k_heads=False,
        )
        cos, sin = tables
        query, key = (experimental.rotary_embedding(each, cos, sin) for each in (query, key))
        if position is None:
            ttnn.fill_cache(layer.keys, key, 0)
            ttnn.fill_cache(layer.values, value, 0)
            context = transformer.scaled_dot_product_attention(query, key, value)
            return experimental.nlp_concat_heads(context)
        query, key, value = (ttnn.reshape(t, (1, 1, t.shape[1], -1)) for t in (query, key, value))
        experimental.paged_update_cache(layer.keys, key, update_idxs_tensor=position)
        experimental.paged_update_cache(layer.values, value, update_idxs_tensor=position)
        context = transformer.scaled_dot_product_attention_decode(
            query, layer.keys, layer.values, cur_pos_tensor=position
        )
        return ttnn.reshape(context, (1, 1, 1, -1))

    def forward(
        self, tokens: ttnn.Tensor, tables: list[ttnn.Tensor], position: ttnn.Tensor | None = None
    ) -> ttnn.Tensor:
        """Return the logits after each token of a prompt, or after one token at a position."""
        # A few channels of the residual stream grow huge, so it is summed in float32.
        x = ttnn.embedding(tokens, self.embeddings, dtype=ttnn.float32)
        x = ttnn.reshape(x, (1, 1, tokens.shape[0], -1))
        for layer in self.layers:
            context = self.attend(self.normalise(x, layer.attention_norm), layer, tables, position)
            x = x + ttnn.linear(context, layer.output, dtype=ttnn.float32)
            hidden = self.normalise(x, layer.mlp_norm)
            gate = ttnn.linear(hidden, layer.gate, activation=self.config.hidden_act)
            x = x + ttnn.linear(
                gate * ttnn.linear(hidden, layer.up), layer.down, dtype=ttnn.float32
            )
        return ttnn.linear(self.normalise(x, self.norm), self.head, dtype=ttnn.float32)

    def generate(
        self, prompt: list[int], stop: Collection[int] = ()
    ) -> Iterator[tuple[int, torch.Tensor]]:
        """Yield the likeliest next token and each step's logits, until the cache is full."""
        logits = self.forward(ttnn.to_device(integers(prompt), self.device), self.tables)
        token = int(ttnn.to_torch(ttnn.argmax(logits, dim=-1)).flatten()[-1].item())
        ttnn.copy_host_to_device_tensor(integers([len(prompt)]), self.position)
        yield token, ttnn.to_torch(logits)[0, 0]
        del logits
        for _ in range(len(prompt), self.capacity):
            if token in stop:
                return
            ttnn.copy_host_to_device_tensor(integers([token]), self.token)
            ttnn.execute_trace(self.device, self.trace)
            token = int(self.choice.item())
            yield token, ttnn.to_torch(self.logits)[0, 0]


def integers(values: list[int]) -> ttnn.Tensor:
    return ttnn.from_torch(torch.tensor(values, dtype=torch.int32))


def load() -> tuple[Any, Any]:
    """Return the float32 transformers model and its tokenizer."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    return model.eval().requires_grad_(False), transformers.AutoTokenizer.from_pretrained(MODEL)


def main() -> int:
    parser = argparse.ArgumentParser(description="Generate text with a real Llama-style decoder.")
    parser.add_argument("prompt", nargs="?", default=PROMPT)
    parser.add_argument("--tokens", type=int, default=48, help="the most tokens to generate")
    parser.add_argument("--dtype", choices=["bfloat16", "float32"], default="bfloat16")
    options = parser.parse_args()
    if options.tokens < 1:
        parser.error("--tokens must be 1 or more")
    model, tokenizer = load()
    chat = [{"role": "user", "content": options.prompt}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]

    with ttnn.manage_device() as device, ttnn.manage_config("throw_exception_on_fallback", True):
        capacity = len(prompt) + options.tokens - 1
        llama = Llama(model, device, capacity, getattr(ttnn, options.dtype))
        answer, steps = zip(*llama.generate(prompt, [tokenizer.eos_token_id]), strict=True)
    print(tokenizer.decode(answer, skip_special_tokens=True))

    logits, expected = torch.cat(steps), model(torch.tensor([[*prompt, *answer[:-1]]])).logits[0]
    same = (expected[len(prompt) - 1 :].argmax(-1) == torch.tensor(answer)).sum()
    pcc = ttnn.compare(expected, logits).pcc
    print(f"transformers in float32 picks the same token at {same} of {len(answer)} steps")
    print(f"PCC of the logits against transformers in float32: {pcc:.6f}")
    return int(pcc < REQUIRED_PCC)


if __name__ == "__main__":
    sys.exit(main())
