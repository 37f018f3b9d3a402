"""The function that ``torch.compile(model, backend="ttnn_ops")`` finds by its entry point."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch._dynamo.backends.common import aot_autograd
from torch._guards import TracingContext
from torch.fx import GraphModule

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.pytorch.decompositions import decompositions
from ttnn_ops.pytorch.options import Options
from ttnn_ops.pytorch.run import CompiledGraph
from ttnn_ops.pytorch.schedule import Schedule


def _weight_positions() -> list[int]:
    """Return the inputs of the graph at hand that are parameters or buffers, and only read."""
    facts = TracingContext.get().fw_metadata
    assert facts is not None
    written = {at for at, each in enumerate(facts.input_info) if each.mutates_data}
    return [at for at in facts.static_input_indices if at not in written]


def compile_graph(
    graph: GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """Compile one graph of a model. AOTAutograd takes care of mutation and of gradients."""
    if mode is not None:
        raise ArgumentError(f"torch.compile: mode is {mode!r}; the ttnn_ops back end has no modes")
    chosen = Options.parse(options or {})

    def inference(module: GraphModule, inputs: Sequence[Any]) -> CompiledGraph:
        return CompiledGraph(Schedule(module, _weight_positions(), chosen))

    def backward(module: GraphModule, inputs: Sequence[Any]) -> CompiledGraph:
        if chosen.weight_dtype or chosen.module_dtypes:
            raise ArgumentError(
                "torch.compile: there are no gradients through weights that options give another "
                "dtype; drop weight_dtype and module_dtypes, or run under torch.no_grad()"
            )
        return CompiledGraph(Schedule(module, [], chosen))

    compiler = aot_autograd(
        fw_compiler=inference, bw_compiler=backward, decompositions=decompositions()
    )
    return compiler(graph, example_inputs)
