"""One library's way of running a workload."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import torch

from benchmarks.models.workloads import Forward, Workload
from benchmarks.timing import Function, Renewed

#: Yields the next token, and the logits that chose it, first after the prompt and then after each.
Steps = Iterator[tuple[int, torch.Tensor]]


class Unavailable(Exception):
    """A peer is not installed, or has no way to run a workload."""


@dataclass(frozen=True)
class Contender:
    """It has run once already, which gave `output`."""

    #: What it really computes in, or for a quantised model keeps its weights in.
    precision: str
    #: One forward pass from the host's inputs to the host's output, or all of the decoded tokens.
    run: Function
    output: torch.Tensor
    #: For a decoder, the tokens after which `output` has the last few logits.
    tokens: list[int] | None = None
    #: For our decoder, the kernels and programs that new tokens made it build.
    compiled: int | None = None

    def expected(self, workload: Workload) -> torch.Tensor:
        """Return what transformers makes of the same inputs, eagerly and in float32."""
        inputs = workload.inputs() if self.tokens is None else (torch.tensor([self.tokens]),)
        output: torch.Tensor = Forward(workload.model)(*inputs)
        return output if self.tokens is None else output[0, -len(self.output) :]


def forward_pass(precision: str, run: Callable[[], torch.Tensor]) -> Contender:
    return Contender(precision, run, run().float().clone())


def decoder(
    precision: str, workload: Workload, generate: Callable[[list[int]], Steps]
) -> Contender:
    """Time the tokens that follow a prompt, with the prompt itself off the clock."""
    prompt, count = workload.inputs()[0][0].tolist(), workload.sizes[1]

    def after_prompt() -> Function:
        steps = generate(prompt)
        next(steps)
        return lambda: sum(1 for _ in islice(steps, count))

    steps = islice(generate(prompt), count + 1)
    tokens, logits = zip(*((token, row.float().cpu().clone()) for token, row in steps), strict=True)
    return Contender(precision, Renewed(after_prompt), torch.stack(logits), [*prompt, *tokens[:-1]])
