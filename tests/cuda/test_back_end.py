"""What can be checked of the CUDA back end with no GPU."""

import json
import shutil
import subprocess

import pytest
import torch

import ttnn_ops as ops
from sweeps import support, testing
from sweeps.cli.compiling import kernels_of
from tests.commands import ROOT, python, sweeps, write

pytest.importorskip("triton")

INTERPRETED = {"TRITON_INTERPRET": "1"}
NAME_THE_BACKEND = "import ttnn_ops; print(ttnn_ops.open_device().backend.name)"


def test_kernels_traces_and_examples_in_the_interpreter():
    files = ("tests/cuda/on_device.py", "tests/examples/test_resnet.py")
    options = ("-q", "-p", "no:cacheprovider", "--ttnn-backend", "cuda")
    output, _ = python(ROOT, "-m", "pytest", *options, *files, env=INTERPRETED)
    assert " passed" in output and "skipped" not in output


def test_a_sample_of_kernels_compiles_for_both_targets(tmp_path):
    names = ("sin", "typecast", "linear", "softmax", "embedding", "conv2d")
    attention = "transformer.paged_scaled_dot_product_attention_decode"
    result = sweeps(tmp_path, "compile", *names, attention, "--each-once", "--workers", "1")
    assert result["faults"] == []
    assert {"pointwise", "pack", "unpack", "matmul", "attention"} <= {*result["names"]}


def test_a_float32_product_never_takes_tensor_cores():
    from ttnn_ops.device.cuda.compiler import compile_kernel

    products = [kernel for kernel in kernels_of(testing.vectors("matmul")) if "dot" in kernel.body]
    for wide in (True, False):
        kernel = next(
            kernel
            for kernel in products
            if wide == any(each.kind == "float32" for each in kernel.parameters[:-1])
        )
        code = compile_kernel(kernel, 80).asm["ptx"]
        assert "tf32" not in code and ("mma" in code) != wide


def test_a_graph_finds_its_inputs_without_losing_wide_loads():
    from ttnn_ops.device.cuda.compiler import compile_kernel

    kernel = next(
        kernel
        for kernel in kernels_of(testing.vectors("relu"))
        if all(each.aligned for each in kernel.parameters if each.is_pointer)
        and kernel.parameters[0].aligned
        and kernel.name == "pointwise"
    )
    parameters = tuple(each._replace(indirect=each.is_pointer) for each in kernel.parameters)
    code = compile_kernel(kernel._replace(parameters=parameters), 90).asm["ptx"]
    assert "ld.global.v4" in code and "st.global.v4" in code


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_cuda_without_a_gpu_says_why(tmp_path):
    variables = {"TTNN_OPS_BACKEND": "cuda", "TRITON_INTERPRET": "0"}
    _, errors = python(tmp_path, "-c", NAME_THE_BACKEND, status=1, env=variables)
    assert "backend is 'cuda', but torch" in errors and "TRITON_INTERPRET=1" in errors


def test_without_triton_ops_are_listed_and_a_device_is_refused(tmp_path):
    script = """
        import sys
        sys.modules["triton"] = None
        import ttnn_ops
        from sweeps.support import support
        print(support(ttnn_ops.linear, "cuda")[ttnn_ops.bfloat16])
        ttnn_ops.open_device(backend="cuda")
    """
    output, errors = python(tmp_path, write(tmp_path / "script.py", script), status=1)
    assert output == "device\n" and "pip install 'ttnn_ops[cuda]'" in errors


def test_run_chooses_the_back_end_of_a_script(tmp_path):
    script = write(tmp_path / "script.py", NAME_THE_BACKEND)
    output, _ = python(
        tmp_path, "-m", "ttnn_ops", "run", "--backend", "cuda", script, env=INTERPRETED
    )
    assert output == "cuda\n"


def test_an_unknown_default_back_end_is_refused(monkeypatch):
    monkeypatch.setenv("TTNN_OPS_BACKEND", "tpu")
    with pytest.raises(ValueError, match="TTNN_OPS_BACKEND is 'tpu'; expected cpu or cuda"):
        ops.open_device()


def test_the_support_table_tells_the_back_ends_apart():
    routes = [support.support(ops.nonzero, name)[ops.float32] for name in ("cpu", "cuda")]
    assert routes == [support.DEVICE, support.FALLBACK]


def test_a_fault_on_the_device_costs_only_its_worker(tmp_path):
    sweep = """
        import ttnn_ops

        parameters = {"suite": {"number": [0, 1, 2]}}

        def faulted(device_id):
            raise RuntimeError("an illegal memory access was encountered")

        def run(number, *, device):
            if number == 1:
                device.backend.synchronize = faulted
            ttnn_ops.synchronize_device(device)
            return True
    """
    path = write(tmp_path / "faulty.py", sweep)
    counts = sweeps(tmp_path, "run", path, "--workers", "1", status=1)
    assert (counts["passed"], counts["crashed"], counts["failed"]) == (2, 1, 0)


@pytest.mark.skipif(not shutil.which("gcc"), reason="Triton's launcher needs a C compiler")
def test_a_launch_reaches_the_driver_with_its_arguments(tmp_path):
    library, here = tmp_path / "libcuda.so.1", ROOT / "tests" / "cuda"
    flags = ["-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", library]
    subprocess.run(["gcc", here / "stub_driver.c", *flags], check=True)
    variables = dict.fromkeys(("TRITON_LIBCUDA_PATH", "TRITON_CACHE_DIR"), str(tmp_path))
    output, _ = python(tmp_path, here / "stub_launch.py", library, env=variables)
    launch = json.loads(output)
    assert (launch["grid"], launch["block"], launch["stream"]) == (5, 128, 77)
    assert launch["arguments"] == [5, 5000, 4096 + 16, 0.1, 1 << 40]
