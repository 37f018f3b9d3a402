"""Recording the distinct calls that a model makes, so that a sweep can run exactly those."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.debug.codec import encode_call, read_versioned
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import Call, intercepting

FORMAT, VERSION = "ttnn_ops.calls", 1


def _whole_number_ranges(call: OpCall) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield the range of each input that may hold indices, which a sweep's data must respect."""
    for operand in call.inputs:
        is_index = call.operation.family == "embedding" and operand.name != "weight"
        if operand.logical_volume() and (is_index or not operand.dtype.is_float):
            low, high = map(int, call.read(operand).long().aminmax())
            yield str(operand.slot), (low, high)


@contextmanager
def recording(path: str | os.PathLike[str]) -> Iterator[None]:
    """Write a ``with`` block's distinct device calls to a file: specs and integer ranges only."""
    calls: dict[str, dict[str, Any]] = {}
    Path(path).parent.mkdir(parents=True, exist_ok=True)

    def record(call: Call, proceed: Callable[[], Any]) -> Any:
        result = proceed()
        # A sweep runs recorded calls on one device, where a collective op has nothing to exchange.
        if isinstance(call, OpCall) and call.prepared.devices and not call.is_collective:
            encoded = encode_call(call)
            known = calls.setdefault(json.dumps(encoded, sort_keys=True), encoded)
            for slot, (low, high) in _whole_number_ranges(call):
                ranges = known.setdefault("ranges", {})
                before = ranges.get(slot, (low, high))
                ranges[slot] = (min(low, before[0]), max(high, before[1]))
        return result

    try:
        with intercepting(record):
            yield
    finally:
        lines = ",\n".join(map(json.dumps, calls.values()))
        Path(path).write_text(
            f'{{"format": "{FORMAT}", "version": {VERSION}, "calls": [\n{lines}\n]}}\n'
        )


def read_calls(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    calls = read_versioned(path, FORMAT, VERSION).get("calls")
    if not isinstance(calls, list) or not all(isinstance(each, dict) for each in calls):
        raise ArgumentError(f"{path} is damaged: it has no list of calls")
    return calls
