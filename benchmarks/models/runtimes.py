"""ONNX Runtime and OpenVINO, on one exported graph."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

import torch

from benchmarks.models.contender import Contender, Unavailable, forward_pass
from benchmarks.models.workloads import Forward, Workload
from benchmarks.processes import unbound

_OPENVINO_TYPES = {"float32": "f32", "bfloat16": "bf16"}


def _imported(name: str) -> Any:
    """Import a peer with its telemetry off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Where this module cannot be imported, OpenVINO uses a stand-in that sends nothing.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Unavailable(f"{name} is not installed; it is in the `peers` extra") from None


def _graph(workload: Workload, place: str) -> str:
    if place != "cpu" or workload.name == "llama":
        raise Unavailable("it is timed on the CPU's encoders and image models only")

    def write(path: Path) -> None:
        _imported("onnxscript")
        model = Forward(workload.model).eval()
        torch.onnx.export(model, workload.inputs(), path, external_data=False, verbose=False)

    return str(workload.exported(f"{workload.case}.onnx", write))


@unbound()
def onnx_runtime(workload: Workload, place: str) -> Contender:
    """Its CPU provider has no bfloat16 products on x86-64, so it always runs in float32."""
    runtime = _imported("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = runtime.InferenceSession(_graph(workload, place), options, ["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]
    feed = dict(zip(names, (each.numpy() for each in workload.inputs()), strict=True))
    return forward_pass("float32", unbound()(lambda: torch.from_numpy(session.run(None, feed)[0])))


@unbound()
def openvino(workload: Workload, place: str) -> Contender:
    core = _imported("openvino").Core()
    native = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    precision = workload.dtype if native else "float32"
    graph = _graph(workload, place)
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "INFERENCE_PRECISION_HINT": _OPENVINO_TYPES[precision],
    }
    request = core.compile_model(graph, "CPU", settings).create_infer_request()
    feed = [each.numpy() for each in workload.inputs()]

    @unbound()
    def run() -> torch.Tensor:
        return torch.from_numpy(request.infer(feed, share_inputs=True, share_outputs=True)[0])

    return forward_pass(precision, run)
