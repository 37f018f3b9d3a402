import pytest
import torch

import ttnn_ops
from examples.llama import REQUIRED_PCC, Llama
from ttnn_ops.core.program_cache import ENTRIES
from ttnn_ops.device.cpu.kernel import compile_kernel

transformers = pytest.importorskip("transformers")

PROMPT = [3, 14, 15, 92, 65]


@pytest.fixture
def model():
    config = transformers.LlamaConfig(
        vocab_size=100,
        hidden_size=48,
        intermediate_size=80,
        num_hidden_layers=2,
        num_attention_heads=6,
        num_key_value_heads=2,
        # Large enough weights that attention is far from a plain average.
        initializer_range=0.15,
    )
    return transformers.LlamaForCausalLM(config).eval().requires_grad_(False)


@pytest.mark.parametrize(
    ("dtype", "required"), [(ttnn_ops.bfloat16, REQUIRED_PCC), (ttnn_ops.float32, 0.999999)]
)
def test_cached_decoding_agrees_with_transformers(device, model, dtype, required):
    with ttnn_ops.enable_debug_decorator() as report:
        answer, steps = zip(*Llama(model, device, 10, dtype).generate(PROMPT), strict=True)
    expected = model(torch.tensor([[*PROMPT, *answer[:-1]]])).logits[0]
    assert len(answer) == 6
    assert report.records
    assert not report.failures
    assert ttnn_ops.compare(expected, torch.cat(steps)).pcc >= required


def test_a_new_token_builds_no_program(device, model):
    steps = Llama(model, device, 10).generate(PROMPT)
    next(steps)
    built = set(ENTRIES), compile_kernel.cache_info().misses
    assert len(list(steps)) == 5
    assert (set(ENTRIES), compile_kernel.cache_info().misses) == built


@pytest.mark.parametrize("weights", [ttnn_ops.float32, ttnn_ops.bfloat8_b], ids=str)
def test_the_compiled_trace_agrees_with_calls_one_by_one(device, model, weights):
    llama = Llama(model, device, 10, ttnn_ops.float32, weights)
    compiled = torch.cat([logits for _, logits in llama.generate(PROMPT)])
    with ttnn_ops.register_pre_operation_hook(lambda *call: None):
        assert torch.equal(compiled, torch.cat([logits for _, logits in llama.generate(PROMPT)]))
