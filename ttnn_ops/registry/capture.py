"""Capturing a function of tensors, to replay it on other tensors of the same specs."""

import threading
from collections.abc import Callable, Sequence

from ttnn_ops.core.device import Device
from ttnn_ops.core.tensor import Tensor, wrap
from ttnn_ops.registry.recorder import Recorder
from ttnn_ops.registry.replay import Replay


def capture(
    device: Device, function: Callable[..., Sequence[Tensor]], inputs: Sequence[Tensor]
) -> tuple[Callable[[Sequence[Tensor]], list[Tensor]], list[Tensor]]:
    """Call ``function(*inputs)``, and return its replay and its results.

    The replay takes a sequence of inputs and returns new tensors, on any thread. Other tensors
    that the function used are read, and changed by its in-place ops, as they are at that time.
    """
    # Cells of their own tell the inputs apart from each other, and from the other tensors.
    own = [wrap(tensor.spec, [tensor.cell[0]]) for tensor in inputs]
    cells = [tensor.cell for tensor in own]
    recorder = Recorder(device, threading.get_ident())
    # Listed as a trace, it is asked about reads from the host.
    device.traces[-id(recorder)] = recorder
    try:
        entries = [recorder.place(tensor) for tensor in own]
        results = list(function(*own))
        exits = [recorder.place(tensor) for tensor in results]
    finally:
        recorder.stop(undo=False)
        device.traces.pop(-id(recorder), None)
    for tensor, cell in zip(inputs, cells, strict=True):
        tensor.cell[0] = cell[0]
    others = recorder.given_cells
    steps = Replay(recorder.steps, {*others, *(place.number for place in exits)}, device.backend)
    for place in entries:
        del others[place.number]

    def replay(inputs: Sequence[Tensor]) -> list[Tensor]:
        given = others.copy()
        for place, tensor in zip(entries, inputs, strict=True):
            assert tensor.spec is place.spec, "a replay takes the specs that were captured"
            given[place.number] = tensor.cell
        after = steps.run(given)
        return [wrap(place.spec, [after[place.number][0]]) for place in exits]

    return replay, results
