"""What a torch call consists of, found by watching the kernels that it dispatches to."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from ttnn_ops.registry.reference import as_list

_MOVE_NOTHING = ("empty", "empty_like", "_unsafe_view")
_FILLS = ("zeros", "ones", "full", "zeros_like", "ones_like", "full_like")


class Step(NamedTuple):
    overload: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any

    @property
    def name(self) -> str:
        return str(self.overload.overloadpacket.__name__)


class Anatomy(TorchDispatchMode):
    """Notes the steps that move data."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.steps: list[Step] = []
        #: The time inside torch's kernels, which on a GPU is only that of launching them.
        self.seconds = 0.0

    def __torch_dispatch__(
        self, overload: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        start = time.perf_counter()
        step = Step(overload, args, kwargs or {}, overload(*args, **(kwargs or {})))
        self.seconds += time.perf_counter() - start
        if not overload.is_view and step.name not in _MOVE_NOTHING:
            self.steps.append(step)
        return step.result

    def operations(self) -> int:
        """Return the floating-point operations of the products, convolutions and attention."""
        return sum(map(_operations, self.steps))

    def partial_traffic(self) -> int | None:
        """Return the bytes moved by a copy or a fill, which may touch only part of its operands."""
        if len(self.steps) != 1:
            return None
        (step,) = self.steps
        if step.name in ("clone", "copy_"):
            return 2 * int(step.result.nbytes)
        if step.name == "index_put_":
            return 2 * int(step.args[2].nbytes)
        return int(step.result.nbytes) if step.name in _FILLS else None

    def out_form(self) -> Callable[[], Any] | None:
        """Return the same work into memory that exists already, if it is one kernel that can."""
        if len(self.steps) != 1 or self.steps[0].overload._schema.is_mutable:
            return None
        (step,) = self.steps
        if step.name in ("clone", "_to_copy"):
            return partial(step.result.copy_, step.args[0])
        if step.name in _FILLS:
            return partial(step.result.fill_, step.result.flatten()[0].item())
        if step.name == "relu":
            return partial(torch.clamp_min, step.args[0], 0, out=step.result)
        return _with_out(step)


def _operations(step: Step) -> int:
    if step.name.startswith("_scaled_dot_product"):
        query, key = step.args[:2]
        names = [argument.name for argument in step.overload._schema.arguments]
        causal = (dict(zip(names, step.args, strict=False)) | step.kwargs).get("is_causal")
        return int((2 if causal else 4) * query.numel() * key.shape[-2])
    count = flop_registry.get(step.overload.overloadpacket)
    return int(count(*step.args, **step.kwargs, out_val=step.result)) if count else 0


def _positional(overload: Any) -> list[str]:
    return [str(each.type) for each in overload._schema.arguments if not each.kwarg_only]


def _with_out(step: Step) -> Callable[[], Any] | None:
    packet, results = step.overload.overloadpacket, as_list(step.result)
    for name in packet.overloads():
        overload = getattr(packet, name)
        arguments = overload._schema.arguments
        outs = [each.name for each in arguments if each.is_out]
        # A generated form allocates as usual and then copies.
        real = torch.Tag.generated not in overload.tags
        if (
            real
            and len(outs) == len(results)
            and _positional(overload) == _positional(step.overload)
        ):
            kwargs = {
                each.name: step.kwargs[each.name] for each in arguments if each.name in step.kwargs
            }
            return partial(overload, *step.args, **kwargs, **dict(zip(outs, results, strict=True)))
    return None
