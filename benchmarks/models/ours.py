"""Our side: the examples' models."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch

import ttnn_ops
from benchmarks.models.contender import Contender, Steps, decoder, forward_pass
from benchmarks.models.workloads import Workload
from examples.bert import FusedBert
from examples.llama import Llama
from examples.resnet import ResNet
from ttnn_ops import Device
from ttnn_ops.device.cpu.kernel import compile_kernel


def _llama(workload: Workload, model: object, device: Device) -> Callable[[list[int]], Steps]:
    weights = getattr(ttnn_ops, workload.dtype)
    llama = Llama(model, device, sum(workload.sizes), weight_dtype=weights)
    return lambda prompt: ((token, logits[-1]) for token, logits in llama.generate(prompt))


def _passes(network: FusedBert | ResNet, inputs: Sequence[torch.Tensor]) -> Iterator[torch.Tensor]:
    """Run as a TTNN model does: once op by op, and from then on as a trace."""
    device = network.device
    entries = [ttnn_ops.to_device(each, device) for each in network.inputs(*inputs)]
    yield ttnn_ops.to_torch(network.forward(*entries))
    trace = ttnn_ops.begin_trace_capture(device)
    output = network.forward(*entries)
    ttnn_ops.end_trace_capture(device, trace)
    try:
        while True:
            for values, entry in zip(network.inputs(*inputs), entries, strict=True):
                ttnn_ops.copy_host_to_device_tensor(values, entry)
            ttnn_ops.execute_trace(device, trace)
            yield ttnn_ops.to_torch(output)
    finally:
        if device.is_open:
            ttnn_ops.release_trace(device, trace)


def uploaded(workload: Workload, model: object, device: Device) -> Callable[[], torch.Tensor]:
    """Put a model's weights on a device, and return a whole run that has not been made yet."""
    inputs = workload.inputs()
    if workload.name == "llama":
        generate = _llama(workload, model, device)
        return lambda: torch.tensor([token for token, _ in generate(inputs[0][0].tolist())])
    kind = FusedBert if workload.name == "bert" else ResNet
    return _passes(kind(model, device, getattr(ttnn_ops, workload.dtype)), inputs).__next__


def contender(workload: Workload, device: Device) -> Contender:
    if workload.name != "llama":
        run = uploaded(workload, workload.model, device)
        run()
        return forward_pass(workload.dtype, run)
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
