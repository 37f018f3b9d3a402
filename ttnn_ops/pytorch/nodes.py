"""Facts about the nodes of a traced graph."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch._ops import OpOverload
from torch.fx import Node
from torch.fx.node import map_arg
from torch.utils._pytree import tree_leaves

from ttnn_ops.core.callsite import TORCH_PACKAGE, Origin
from ttnn_ops.core.dtypes import FROM_TORCH

_FRAME = re.compile(r'File "(.+)", line (\d+)')
# A path starts from a variable of the traced frame, as in ``L['self']._modules['layer'].3``.
_ROOT = re.compile(r"^\w+\['\w+'\](\[\d+\])?")
_CALLERS = 4


def example(node: Node) -> Any:
    """Return the tracer's stand-in for a node's result."""
    return node.meta.get("val")


def tensors_of(nodes: Iterable[Node]) -> list[torch.Tensor]:
    return [each for each in tree_leaves([*map(example, nodes)]) if isinstance(each, torch.Tensor)]


def unsupported(nodes: Iterable[Node]) -> str:
    """Say which of some nodes' tensors the device cannot hold, if any."""
    for tensor in tensors_of(nodes):
        if tensor.dtype not in FROM_TORCH:
            return f"the device has no {str(tensor.dtype).removeprefix('torch.')}"
        if tensor.layout is not torch.strided or tensor.device.type == "meta":
            return "the device has only dense tensors"
    return ""


def is_part(node: Node) -> bool:
    """Whether a node picks one of the results of another."""
    return node.target is operator.getitem


def is_view(node: Node) -> bool:
    source: Any = node.args[0] if is_part(node) else node
    return isinstance(source.target, OpOverload) and source.target.is_view


def viewed(node: Node) -> list[Node]:
    """Return a node and all that making it again from the tensor that it views would need."""
    inputs = node.all_input_nodes if is_view(node) else []
    return [node, *(each for source in inputs for each in viewed(source))]


def is_pure(node: Node) -> bool:
    """Whether a node's result follows from its arguments, and it does nothing else."""
    target = node.target
    return is_part(node) or (
        isinstance(target, OpOverload)
        and target.namespace in ("aten", "prims")
        and torch.Tag.nondeterministic_seeded not in target.tags
        and not target._schema.is_mutable
        and bool(target._schema.returns)
    )


def call_in_torch(node: Node, read: Callable[[Node], Any]) -> Any:
    if node.op == "get_attr":
        return operator.attrgetter(str(node.target))(node.graph.owning_module)
    function: Any = node.target
    return function(*map_arg(node.args, read), **map_arg(node.kwargs, read))


def _hint(size: Any) -> Any:
    return size.node.hint if isinstance(size, torch.SymInt) else size


def memory_order(tensor: torch.Tensor) -> tuple[int, ...] | None:
    """Return a stand-in's dimensions, outermost first, or ``None`` if it has gaps or overlaps."""
    sizes, strides = ([*map(_hint, each)] for each in (tensor.shape, tensor.stride()))
    if None in (*sizes, *strides) or 0 in sizes:
        return tuple(range(len(sizes)))
    order, step = sorted(range(len(sizes)), key=lambda dim: (-strides[dim], sizes[dim] == 1)), 1
    for dim in reversed(order):
        if sizes[dim] > 1 and strides[dim] != step:
            return None
        step *= sizes[dim]
    return None if _hint(tensor.storage_offset()) else tuple(order)


def module_of(node: Node) -> str:
    """Return the name of a node's innermost module, as ``named_modules`` has it."""
    paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
    # A module may call one that is no part of the model, such as a global.
    inside = [path for path in paths if path.partition("]")[0] == paths[0].partition("]")[0]]
    words = re.findall(r"[^.\[\]']+", _ROOT.sub("", inside[-1])) if inside else []
    return ".".join(word for word in words if word != "_modules")


def origin_of(node: Node) -> Origin:
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")[::-1]
    own = [frame for frame in frames if not frame[0].startswith(TORCH_PACKAGE)]
    return Origin(module_of(node), tuple(f"{file}:{line}" for file, line in own[:_CALLERS]))
