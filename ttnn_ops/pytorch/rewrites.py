"""Rewrites of a traced graph: sharing repeated work, and finding layers written by hand."""

import math
from collections.abc import Callable, Collection, Iterator
from typing import Any

import torch
from torch.fx import Graph, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

from ttnn_ops.pytorch.lowerings.layers import rotated
from ttnn_ops.pytorch.nodes import example, is_part, is_pure, tensors_of, unsupported, viewed

aten = torch.ops.aten

#: A tuple is an op and its positional arguments, a list is a list of patterns, a string names
#: whatever it meets, and any other value is itself.
Pattern = Any
Found = dict[str, Any]

_ADD, _MUL, _POW = aten.add.Tensor, aten.mul.Tensor, aten.pow.Tensor_Scalar
_CAST, _RMS_NORM = aten._to_copy.default, aten.rms_norm.default
_MEAN_SQUARE = (aten.mean.dim, (_POW, "wide", 2), ["dim"], True)
_ROOT_MEAN_SQUARE = (_MUL, "x", (aten.rsqrt.default, (_ADD, _MEAN_SQUARE, "epsilon")))
_CUBIC = (_MUL, (_ADD, "x", (_MUL, (_POW, "x", 3), 0.044715)), math.sqrt(2 / math.pi))
_GELU = (_MUL, (_MUL, "x", 0.5), (_ADD, (aten.tanh.default, _CUBIC), 1))
_SECOND_HALF = (aten.neg.default, (aten.slice.Tensor, "x", 3, "half", 2**63 - 1))
_SWAPPED = (aten.cat.default, [_SECOND_HALF, (aten.slice.Tensor, "x", 3, 0, "half")], -1)
_ROTARY = (_ADD, (_MUL, "x", "cos"), (_MUL, _SWAPPED, "sin"))
_EXPANDED_HEADS = (aten.expand.default, (aten.unsqueeze.default, "x", 2), "shape")
_REPEATED_HEADS = (aten._unsafe_view.default, (aten.clone.default, _EXPANDED_HEADS), "merged")


def _target(node: Node) -> Any:
    return _ADD if node.target is aten.add.Scalar else node.target


def _matches(pattern: Pattern, given: Any, found: Found) -> Iterator[Found]:
    if isinstance(pattern, str):
        if found.get(pattern, given) == given:
            yield found | {pattern: given}
    elif isinstance(pattern, list):
        ways = [found] if isinstance(given, list) and len(given) == len(pattern) else []
        for at, part in enumerate(pattern):
            ways = [way for before in ways for way in _matches(part, given[at], before)]
        yield from ways
    elif not isinstance(pattern, tuple):
        if pattern == given:
            yield found
    elif isinstance(given, Node) and _target(given) is pattern[0] and "alpha" not in given.kwargs:
        for args in (given.args, given.args[::-1])[: 1 + (given.target in (_ADD, _MUL))]:
            yield from _matches(list(pattern[1:]), list(args), found)


def _match(pattern: Pattern, given: Any) -> Found:
    return next(_matches(pattern, given, {}), {})


def _become(node: Node, target: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
    node.target, node.args, node.kwargs = target, args, kwargs


def _same(first: Any, second: Any) -> bool:
    return len(first) == len(second) and statically_known_true(sym_eq(tuple(first), tuple(second)))


def _keeps_dtype(node: Node, source: Node) -> bool:
    return bool(example(node).dtype is example(source).dtype)


def _find_gelu(node: Node) -> None:
    if (found := _match(_GELU, node)) and _keeps_dtype(node, found["x"]):
        _become(node, aten.gelu.default, found["x"], approximate="tanh")


def _find_rms_norm(node: Node) -> None:
    """Find the norm itself, then the casts to float32 and back around it, and then its weight."""
    if found := _match(_ROOT_MEAN_SQUARE, node):
        sizes = list(example(node).shape[-1:])
        x, wide = found["x"], found["wide"]
        widens = _match((_CAST, "x"), wide).get("x") is x and example(wide).dtype is torch.float32
        fixed = [*map(type, sizes), type(found["epsilon"])] == [int, float]
        fixed = fixed and found["dim"] in (-1, example(node).ndim - 1)
        if fixed and (wide is x or widens) and _keeps_dtype(node, wide):
            _become(node, _RMS_NORM, wide, sizes, None, found["epsilon"])
    elif found := _match((_CAST, (_RMS_NORM, (_CAST, "x"), "sizes", None, "epsilon")), node):
        norm: Any = node.args[0]
        if _keeps_dtype(node, found["x"]) and example(norm).dtype is torch.float32:
            _become(node, _RMS_NORM, found["x"], found["sizes"], None, found["epsilon"])
    elif found := _match((_MUL, (_RMS_NORM, "x", "sizes", None, "epsilon"), "weight"), node):
        x, sizes, weight = found["x"], found["sizes"], found["weight"]
        fits = isinstance(weight, Node) and _same(getattr(example(weight), "shape", ()), sizes)
        if fits and _keeps_dtype(weight, x):
            _become(node, _RMS_NORM, x, sizes, weight, found["epsilon"])


def _find_rotary(node: Node) -> None:
    found = _match(_ROTARY, node)
    given = [found.get(name) for name in ("x", "cos", "sin")]
    sources = [each for each in given if isinstance(each, Node)]
    if len(tensors_of(sources)) < 3 or unsupported(sources) or type(found["half"]) is not int:
        return
    shape = example(sources[0]).shape
    table = (1, 1, *shape[2:3], 2 * found["half"])
    fits = _same(shape[2:], table[2:]) and all(_same(example(t).shape, table) for t in sources[1:])
    if fits and all(_keeps_dtype(node, each) for each in sources):
        _become(node, rotated, *sources)


def _find_shared_heads(node: Node) -> None:
    """Give attention the keys and values from before their heads were repeated."""
    if node.target is not aten._scaled_dot_product_flash_attention_for_cpu.default:
        return
    repeated: Any = node.args[1:3]
    sources = [_match(_REPEATED_HEADS, each).get("x") for each in repeated]
    for source, each in zip(sources, repeated, strict=True):
        if source is None or example(source).ndim != 4:
            return
        before, after = example(source).shape, example(each).shape
        expanded = example(each.args[0]).shape
        if not _same((*expanded[:2], *expanded[3:]), before) or not _same(
            (after[0], *after[2:]), (before[0], *before[2:])
        ):
            return
    if _same(*(example(each).shape[:2] for each in sources if each)):
        node.args = (node.args[0], *sources, *node.args[3:])


def _factor(gain: Any, variance: torch.Tensor, epsilon: float) -> Any:
    return (variance.double() + epsilon).rsqrt() * (1 if gain is None else gain)


def _folded_weight(weight: torch.Tensor, gain: Any, variance: torch.Tensor, epsilon: float) -> Any:
    factor = _factor(gain, variance, epsilon).float()
    return (weight * factor.view(-1, *[1] * (weight.ndim - 1))).to(weight.dtype)


def _folded_bias(bias: Any, gain: Any, shift: Any, mean: Any, variance: Any, epsilon: float) -> Any:
    centred = (0 if bias is None else bias) - mean.double()
    return (centred * _factor(gain, variance, epsilon) + (0 if shift is None else shift)).float()


def _fold_batch_norm(norm: Node, constants: set[Node]) -> None:
    """Move a batch norm that uses its running statistics into the convolution before it."""
    if norm.target is not aten._native_batch_norm_legit_no_training.default:
        return
    args: Any = norm.args
    layer, gain, shift, mean, variance, _, epsilon = args
    if layer.target is not aten.convolution.default or layer.args[6] or len(layer.users) > 1:
        return
    weight, bias = layer.args[1:3]
    needed = [each for each in (weight, bias, gain, shift, mean, variance) if each is not None]
    results = list(norm.users)
    if not constants.issuperset(needed) or [each.args[1] for each in results] != [0]:
        return
    if unsupported([layer]) or example(layer).ndim > 4:
        return
    with norm.graph.inserting_before(layer):
        taps = norm.graph.call_function(_folded_weight, (weight, gain, variance, epsilon))
        row = norm.graph.call_function(_folded_bias, (bias, gain, shift, mean, variance, epsilon))
    with example(mean).fake_mode:
        taps.meta["val"], row.meta["val"] = example(weight), example(mean).float()
    constants.update((taps, row))
    layer.args = (layer.args[0], taps, row, *layer.args[3:])
    results[0].replace_all_uses_with(layer)


def signature(node: Node, name: Callable[[Node], Any]) -> Any:
    """Return a key that two nodes share only if they make the same call. It tells 1 from 1.0."""

    def key(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return tuple(map(key, value))
        return name(value) if isinstance(value, Node) else repr(value)

    return node.target, key(node.args), key(list(node.kwargs.items()))


def _share_repeats(graph: Graph) -> None:
    # Each tensor that is returned must stay a tensor of its own.
    returned = {each for output in graph.output_node().all_input_nodes for each in viewed(output)}
    returned.update([each.all_input_nodes[0] for each in returned if is_part(each)])
    first: dict[Any, Node] = {}
    for node in graph.nodes:
        if is_pure(node) and node not in returned:
            node.replace_all_uses_with(first.setdefault(signature(node, id), node))


def simplify(graph: Graph, weights: Collection[Node]) -> set[Node]:
    """Rewrite a graph, and return its nodes that depend on nothing but the weights."""
    for node in graph.find_nodes(op="call_function", target=aten._assert_tensor_metadata.default):
        graph.erase_node(node)
    _share_repeats(graph)
    constants = set(weights)
    for node in list(graph.nodes):
        if node.op == "get_attr" or (
            is_pure(node)
            and constants.issuperset(node.all_input_nodes)
            and isinstance(example(node), torch.Tensor | list | tuple)
            and _has_fixed_shape(node)
        ):
            constants.add(node)
        elif node.op == "call_function":
            _find_gelu(node)
            _find_rms_norm(node)
            _find_rotary(node)
            _find_shared_heads(node)
            _fold_batch_norm(node, constants)
    graph.eliminate_dead_code()
    return constants


def _has_fixed_shape(node: Node) -> bool:
    return all(type(size) is int for tensor in tensors_of([node]) for size in tensor.shape)
