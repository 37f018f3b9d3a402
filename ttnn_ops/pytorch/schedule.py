"""A traced graph as a list of steps, and the stretches of them that can replay as one trace."""

import enum
import functools
import statistics
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch._ops import OpOverload
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import free_symbols
from torch.fx.node import map_arg
from torch.utils._pytree import tree_leaves

from ttnn_ops.core.dtypes import FROM_TORCH
from ttnn_ops.pytorch import nodes
from ttnn_ops.pytorch.lowerings.table import LOWERINGS, Site, aten
from ttnn_ops.pytorch.nodes import example
from ttnn_ops.pytorch.options import Options, covers
from ttnn_ops.pytorch.rewrites import simplify

_MEASURES: dict[Any, Callable[..., int]] = {
    aten.sym_size.int: lambda value, dim: value.shape[dim],
    aten.sym_numel.default: lambda value: value.volume,
}
#: These read a number or check one, and compute nothing.
_READS = {
    *_MEASURES,
    aten.sym_stride.int,
    aten.sym_storage_offset.default,
    aten._local_scalar_dense.default,
    aten._assert_async.msg,
}
_SYMBOLIC = (torch.Tensor, torch.SymInt, torch.SymFloat, torch.SymBool)


class Place(enum.Enum):
    DEVICE = enum.auto()
    #: In torch, and not counted as a fallback.
    HOST = enum.auto()
    FALLBACK = enum.auto()


@dataclass(eq=False)
class Step:
    node: Node
    place: Place
    #: On the device: takes the node's arguments, with values for tensors.
    function: Any = None
    #: Why it is a fallback.
    reason: str = ""
    #: The nodes that nothing needs after this step.
    frees: list[Node] = field(default_factory=list)

    @functools.cached_property
    def parts(self) -> list[tuple[Any, Node]] | None:
        """For an op with several results, the position and node of each one that is used."""
        if not isinstance(example(self.node), list | tuple):
            return None
        return [(user.args[1], user) for user in self.node.users if nodes.is_part(user)]

    def results(self, result: Any) -> list[tuple[Node, Any]]:
        if self.parts is None:
            return [(self.node, result)]
        return [(node, result[at]) for at, node in self.parts]

    @property
    def made(self) -> list[Node]:
        return [self.node] if self.parts is None else [node for _, node in self.parts]

    def apply(self, read: Callable[[Node], Any]) -> Any:
        return self.function(*map_arg(self.node.args, read), **map_arg(self.node.kwargs, read))


@dataclass(frozen=True)
class Stretch:
    """Steps in a row on the device. Either all or none depend on sizes that most steps do not."""

    start: int
    end: int
    inputs: list[Node]
    is_static: bool


def _symbols(node: Node) -> frozenset[Any]:
    examples = tree_leaves([example(each) for each in (node, *node.all_input_nodes)])
    return frozenset(free_symbols([each for each in examples if isinstance(each, _SYMBOLIC)]))


def _is_number_conversion(node: Node) -> bool:
    """Whether a node rounds a Python float that may vary, which torch passes as a tensor."""
    return node.target is torch.ops.prims.convert_element_type.default and not example(node).ndim


def _reads_only_inputs(step: Step) -> bool:
    sources = step.node.all_input_nodes
    return step.place is Place.HOST and all(each.op == "placeholder" for each in sources)


class Schedule:
    """What is known of a graph before its inputs are. It holds no tensors of the model."""

    def __init__(self, module: GraphModule, weights: Sequence[int], options: Options) -> None:
        self.module, self.options = module, options
        graph = module.graph
        inputs = list(enumerate(graph.find_nodes(op="placeholder")))
        self.weights = {
            node: at
            for at, node in inputs
            if at in weights and isinstance(example(node), torch.Tensor) and not _symbols(node)
        }
        self.constants = simplify(graph, self.weights)
        self.weights = {node: at for node, at in self.weights.items() if node.users}
        self.inputs = {node: at for at, node in inputs if node.users and node not in self.weights}
        self.positions = self.weights | self.inputs
        self.outputs: Any = graph.output_node().args[0]
        self.steps = self._steps()
        self._symbols = [_symbols(step.node) for step in self.steps]
        # As a decoder's cache grows, most of its steps keep their shapes.
        usual = statistics.mode(self._symbols or [frozenset()])
        self._varies = [not each <= usual for each in self._symbols]
        self.last_use = self._last_uses()
        self.stretch = functools.cache(self._stretch)
        self.order = functools.cache(lambda node: nodes.memory_order(example(node)))
        self.origin = functools.cache(nodes.origin_of)
        self._warn_of_unused_patterns()

    def lowered(self, node: Node) -> Callable[..., Any]:
        dtypes = [FROM_TORCH[each.dtype] for each in nodes.tensors_of([node])]
        has_extras = any(nodes.is_part(user) and user.args[1] for user in node.users)
        site = Site(
            self.options.device,
            dtypes[0],
            self.options.dtype_for(nodes.module_of(node)),
            dtypes[-1] if has_extras else None,
        )
        return functools.partial(LOWERINGS[node.target], site)

    def _step(self, node: Node) -> Step:
        target, involved = node.target, [node, *node.all_input_nodes]
        reason = nodes.unsupported(involved)
        if not nodes.tensors_of(involved) and (not isinstance(target, OpOverload) or node.users):
            return Step(node, Place.DEVICE, target)
        if target in _MEASURES and not reason:
            return Step(node, Place.DEVICE, _MEASURES[target])
        if target in _READS or _is_number_conversion(node) or not nodes.tensors_of(involved):
            return Step(node, Place.HOST)
        if reason or target not in LOWERINGS:
            return Step(node, Place.FALLBACK, reason=reason or "it has no lowering")
        if not nodes.is_view(node) and nodes.memory_order(nodes.tensors_of([node])[0]) is None:
            return Step(node, Place.FALLBACK, reason="its result has gaps in memory")
        return Step(node, Place.DEVICE, self.lowered(node))

    def _steps(self) -> list[Step]:
        """Return the steps. A view that only torch reads is none: it is made when it is read."""
        steps, on_device = [], set[Node]()
        for node in reversed(self.module.graph.nodes):
            if node.op != "call_function" or node in self.constants:
                continue
            if nodes.is_view(node) and node not in on_device:
                continue
            if nodes.is_part(node) and not nodes.is_part(node.all_input_nodes[0]):
                on_device.update(node.all_input_nodes)
                continue
            steps.append(self._step(node))
            if steps[-1].place is Place.DEVICE:
                on_device.update(node.all_input_nodes)
        steps.reverse()
        # What can go first cuts no stretch in two.
        return sorted(steps, key=lambda step: not _reads_only_inputs(step))

    def _last_uses(self) -> dict[Node, int]:
        last = {}
        for at, step in enumerate([*self.steps, Step(self.module.graph.output_node(), Place.HOST)]):
            read = step.node.all_input_nodes
            if step.place is not Place.DEVICE:
                read = [each for node in read for each in nodes.viewed(node)]
            last.update(dict.fromkeys([*step.made, *read], at))
        for node, at in last.items():
            if at < len(self.steps) and node not in self.constants:
                self.steps[at].frees.append(node)
        return last

    def _stretch(self, start: int) -> Stretch:
        end, made, inputs = start, set(self.constants), dict[Node, None]()
        while (
            end < len(self.steps)
            and self.steps[end].place is Place.DEVICE
            and self._varies[end] == self._varies[start]
        ):
            step, end = self.steps[end], end + 1
            inputs.update({each: None for each in step.node.all_input_nodes if each not in made})
            made.update(step.made)
        return Stretch(start, end, list(inputs), not any(self._symbols[start:end]))

    def _warn_of_unused_patterns(self) -> None:
        patterns = self.options.module_dtypes
        modules = set(map(nodes.module_of, self.module.graph.nodes)) if patterns else set()
        for pattern in patterns:
            if not any(covers(pattern, module) for module in modules):
                message = f"torch.compile: module_dtypes[{pattern!r}] names no module of this graph"
                warnings.warn(message, stacklevel=1)
