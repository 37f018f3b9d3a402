"""transformers, eagerly and under ``torch.compile``."""

import copy
from collections.abc import Callable
from typing import Any

import torch
import torch._inductor.config

from benchmarks.models.contender import Contender, Steps, Unavailable, decoder, forward_pass
from benchmarks.models.workloads import Forward, Workload
from benchmarks.processes import unbound


def _converted(workload: Workload, place: str) -> Any:
    if workload.dtype == "bfloat8_b":
        raise Unavailable("torch has no block formats")
    model = copy.deepcopy(workload.model).to(place, getattr(torch, workload.dtype))
    if workload.name == "llama":
        # As loading the model in this dtype leaves it: the frequencies stay in float32.
        model.model.rotary_emb = copy.deepcopy(workload.model.model.rotary_emb).to(place)
    return model.to(memory_format=torch.channels_last)


def _forward_pass(workload: Workload, model: Any, forward: Callable[..., Any]) -> Contender:
    inputs = workload.inputs()

    def upload(values: torch.Tensor) -> torch.Tensor:
        if values.is_floating_point():
            return values.to(model.device, model.dtype, memory_format=torch.channels_last)
        return values.to(model.device)

    return forward_pass(workload.dtype, lambda: forward(*map(upload, inputs)).cpu())


def _decoder(
    workload: Workload, model: Any, step: Callable[..., Any], empty_cache: Callable[[], Any]
) -> Contender:
    def generate(prompt: list[int]) -> Steps:
        cache = empty_cache()
        tokens, forward = torch.tensor([prompt], device=model.device), model
        while True:
            logits = forward(tokens, None, None, cache).logits
            tokens, forward = logits[:, -1:].argmax(-1), step
            yield int(tokens), logits[0, -1]

    return decoder(workload.dtype, workload, generate)


def eager(workload: Workload, place: str) -> Contender:
    from transformers import DynamicCache

    model = _converted(workload, place)
    if workload.name == "llama":
        return _decoder(workload, model, model, lambda: DynamicCache(config=model.config))
    return _forward_pass(workload, model, Forward(model))


@unbound()
def compiled(workload: Workload, place: str) -> Contender:
    """Use the fastest usual settings: packed weights on the CPU, and CUDA graphs on a GPU."""
    from transformers import StaticCache

    model = _converted(workload, place)
    mode = "reduce-overhead" if place == "cuda" else None
    torch.compiler.reset()
    with torch._inductor.config.patch(freezing=place == "cpu"):
        if workload.name == "llama":
            cache = StaticCache(model.config, max_cache_len=sum(workload.sizes))
            step = torch.compile(model, mode=mode, dynamic=False)
            return _decoder(workload, model, step, lambda: cache.reset() or cache)
        forward = torch.compile(Forward(model), mode=mode, dynamic=False)
        result = _forward_pass(workload, model, forward)
        # A CUDA graph is recorded on the second call.
        for _ in range(2 * (place == "cuda")):
            result.run()
        return result
