"""The BERT example, on a tiny model with random weights."""

import pytest
import torch

import ttnn_ops
from examples import bert

transformers = pytest.importorskip("transformers")


def test_embeddings_match_transformers_with_every_op_checked(device):
    config = transformers.BertConfig(
        vocab_size=50,
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.15,
    )
    model = transformers.BertModel(config).eval().requires_grad_(False)
    ids, mask = torch.randint(50, (2, 5)), torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])

    with ttnn_ops.enable_debug_decorator(summary=False) as report:
        encoder = bert.Bert(model, device)
        embeddings = ttnn_ops.to_torch(encoder.pool(encoder(ids, mask), mask))

    assert report.records and not report.failures and not report.unchecked
    hidden = model(ids, attention_mask=mask).last_hidden_state
    expected = (hidden * bert.token_shares(mask)).sum(1)
    assert ttnn_ops.compare(expected, embeddings).pcc >= bert.REQUIRED_PCC
