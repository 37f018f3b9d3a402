"""Running the user's own torch-to-torch function as an op's kernel."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial, reduce
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ttnn_ops.core.buffer import POISON, Buffer
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, MismatchError
from ttnn_ops.core.formats import same_bits
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.by_shard import Reader
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import Call, intercepting
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.plan import Operand
from ttnn_ops.registry.queries import find_op
from ttnn_ops.registry.reference import as_list, widen

_UNINITIALISED = (torch.empty, torch.empty_like, torch.empty_strided, torch.Tensor.new_empty)


class CandidateResultError(MismatchError):
    """A candidate returned something that cannot be the op's result."""


class _Poisoning(TorchFunctionMode):
    """Fills new, uninitialised tensors: recycled memory may hold the right answer by chance."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func in _UNINITIALISED and not result.is_meta:
            storage = result.untyped_storage()
            words = result.new_zeros(0, dtype=torch.int16).set_(
                storage, 0, (storage.nbytes() // 2,)
            )
            words.fill_(POISON - 2**16)
        return result


def _lent_values(call: OpCall, operand: Operand, read: Reader) -> torch.Tensor:
    """Return an input. Where the caller chose the result's dtype, it is widened to suit."""
    values, dtypes = read(operand), {spec.dtype for spec in call.prepared.plan.outputs}
    if call.operation.accuracy is Accuracy.EXACT or dtypes == {
        spec.dtype for spec in call.prepared.natural
    }:
        return values
    return values.float() if operand.dtype.is_float else widen(values)


def _run(function: Callable[..., Any], call: OpCall) -> list[Buffer]:
    return call.store(call.compute_in_torch(partial(_run_once, function, call)))


def _run_once(function: Callable[..., Any], call: OpCall, read: Reader) -> list[torch.Tensor]:
    lent: list[tuple[Operand, torch.Tensor]] = []

    def lend(operand: Operand) -> torch.Tensor:
        lent.append((operand, _lent_values(call, operand, read).clone()))
        return lent[-1][1]

    args, kwargs = call.torch_arguments(lend)
    with _Poisoning() if call.guarded else nullcontext():
        results = as_list(function(*args, **kwargs))
    for operand, values in lent if call.guarded else ():
        declared = operand.source == call.prepared.into
        if not declared and not same_bits(values.detach(), _lent_values(call, operand, read)):
            call.faults.append(f"the candidate wrote to its input {operand}")
    _check_results(results, call, [values.dtype for _, values in lent])
    return [result.detach().cpu() for result in results]


def _check_results(results: list[Any], call: OpCall, inputs: list[torch.dtype]) -> None:
    specs = call.prepared.plan.outputs
    if len(results) != len(specs) or not all(isinstance(each, torch.Tensor) for each in results):
        found = ", ".join(type(each).__name__ for each in results)
        raise CandidateResultError(
            f"the candidate returned {found}; expected {len(specs)} torch tensor"
        )
    # The library converts where the caller chose the dtype, or where the inputs have several.
    wanted = zip(specs, call.prepared.natural, call.result_shapes(), strict=True)
    for result, (spec, natural, shape) in zip(results, wanted, strict=True):
        if result.shape != shape:
            shapes = f"{tuple(result.shape)}; expected {shape}"
            raise CandidateResultError(f"the candidate returned shape {shapes}")
        kindred = [dtype for dtype in inputs if dtype.is_floating_point == natural.dtype.is_float]
        allowed = {spec.dtype.torch_dtype, natural.dtype.torch_dtype, *kindred}
        # torch sums integers in int64.
        if result.dtype not in allowed and (natural.dtype.is_float or result.dtype != torch.int64):
            dtypes = f"{result.dtype}; expected {spec.dtype.torch_dtype}"
            raise CandidateResultError(f"the candidate returned dtype {dtypes}")


def use_candidate(
    op: Op[..., Any] | str, function: Callable[..., Any]
) -> AbstractContextManager[None]:
    """Within a ``with`` block, make a function an op's kernel.

    The op's rule runs first. The function then gets the caller's arguments, with copies of the
    tensors as torch tensors (float32 for block formats) and without the placement keywords and
    hardware hints. It returns torch tensors. On a mesh it is called for each shard in turn.
    """
    chosen = op if isinstance(op, Op) else find_op(getattr(op, "name", str(op)))
    if not callable(function):
        raise ArgumentTypeError(f"use_candidate: function is {function!r}; expected a callable")

    def substitute(call: Call, proceed: Callable[[], Any]) -> Any:
        if isinstance(call, OpCall) and call.operation is chosen and call.prepared.devices:
            call.implementation = partial(_run, function)
        return proceed()

    return intercepting(substitute)


def load_candidate(text: str) -> tuple[Op[..., Any], Callable[..., Any]]:
    """Resolve ``op=module:function``, importing from the current folder."""
    name, _, path = text.partition("=")
    module, _, attribute = path.partition(":")
    if not (name and module and attribute):
        raise ArgumentError(f"--candidate is {text!r}; expected OP=MODULE:FUNCTION")
    op = find_op(name)
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        imported = importlib.import_module(module.removesuffix(".py").replace(os.sep, "."))
        function: Callable[..., Any] = reduce(getattr, attribute.split("."), imported)  # type: ignore[assignment]
    except Exception as error:
        raise ArgumentError(f"--candidate {text}: {type(error).__name__}: {error}") from error
    return op, function


@contextmanager
def use_candidates(texts: Iterable[str]) -> Iterator[None]:
    with ExitStack() as stack:
        for text in texts:
            stack.enter_context(use_candidate(*load_candidate(text)))
        yield
