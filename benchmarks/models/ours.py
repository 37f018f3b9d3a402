"""Our side: the examples' models."""

from collections.abc import Callable
from dataclasses import replace

import torch

import ttnn_ops
from benchmarks.models.contender import Contender, Steps, decoder, forward_pass
from benchmarks.models.workloads import Workload
from examples.bert import Bert
from examples.llama import Llama
from examples.resnet import ResNet
from ttnn_ops import Device
from ttnn_ops.device.cpu.kernel import compile_kernel


def _llama(workload: Workload, model: object, device: Device) -> Callable[[list[int]], Steps]:
    llama = Llama(model, device, sum(workload.sizes))
    dtype = getattr(ttnn_ops, workload.dtype)
    matrices = ("qkv", "output", "gate", "up", "down")
    llama.head = ttnn_ops.typecast(llama.head, dtype)
    llama.layers = [
        layer._replace(
            **{name: ttnn_ops.typecast(getattr(layer, name), dtype) for name in matrices}
        )
        for layer in llama.layers
    ]

    def generate(prompt: list[int]) -> Steps:
        llama.length = 0
        return ((token, logits[-1]) for token, logits in llama.generate(prompt))

    return generate


def uploaded(workload: Workload, model: object, device: Device) -> Callable[[], torch.Tensor]:
    """Put a model's weights on a device, and return a whole run that has not been made yet."""
    inputs = workload.inputs()
    if workload.name == "llama":
        generate = _llama(workload, model, device)
        return lambda: torch.tensor([token for token, _ in generate(inputs[0][0].tolist())])
    kind = Bert if workload.name == "bert" else ResNet
    network = kind(model, device, getattr(ttnn_ops, workload.dtype))
    return lambda: ttnn_ops.to_torch(network(*inputs))


def contender(workload: Workload, device: Device) -> Contender:
    if workload.name != "llama":
        return forward_pass(workload.dtype, uploaded(workload, workload.model, device))
    generate = _llama(workload, workload.model, device)
    built: list[int] = []

    def counting(prompt: list[int]) -> Steps:
        for step in generate(prompt):
            if len(built) <= workload.sizes[1]:
                built.append(
                    compile_kernel.cache_info().misses + device.num_program_cache_entries()
                )
            yield step

    result = decoder(workload.dtype, workload, counting)
    # The prompt and the first token after it build what all later tokens use.
    return replace(result, compiled=built[-1] - built[1])
