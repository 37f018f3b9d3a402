import os
import platform
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import ttnn_ops as ops
from sweeps import testing
from sweeps.trial import planned_call
from tests.commands import python, sweeps
from ttnn_ops.device.cpu import allocator, compiler, disk_cache, dispatch
from ttnn_ops.device.cpu.backend import lower
from ttnn_ops.device.cpu.runtime import runtime_text
from ttnn_ops.device.cpu.target import ARM64
from ttnn_ops.device.mesh_backend import plan_of_one_device
from ttnn_ops.registry.queries import registered_ops

FAMILIES = sorted({op.family for op in registered_ops()})
SCRIPT = """
import torch, ttnn_ops
x = ttnn_ops.from_torch(torch.arange(40.0), device=ttnn_ops.open_device())
assert (x + x).to_list() == list(range(0, 80, 2))
"""


def kernels_of(program):
    yield from (launch.kernel for launch in program.launches)
    for derivation in program.derivations.values():
        yield from kernels_of(derivation.program)


def test_every_kernel_definition_and_formula_compiles_for_arm64(device):
    variants = {}
    for vector in testing.vectors(*(f"family:{family}" for family in FAMILIES)):
        op = vector.grid.op
        builder = op.kernel_for(device.backend)
        if builder is None or vector.grid.refusal is not None:
            continue
        call = planned_call(op, vector.arguments, device)
        if not call.on_device:
            continue
        program = lower(builder, *plan_of_one_device(call), ARM64)
        for kernel in kernels_of(program):
            variants.setdefault((op.name, kernel.definition), kernel)
    assert len({definition for _, definition in variants}) > 12
    kernels = {kernel.trace(ARM64).text() for kernel in variants.values()}
    for text in [runtime_text(), dispatch.text(), *kernels]:
        machine_code = compiler.emit_object(text, ARM64)
        # The ELF header's machine field: 183 is AArch64.
        assert machine_code[:4] == b"\x7fELF" and machine_code[18] == 183


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the caps are x86-64's")
@pytest.mark.parametrize("cap", ["avx512", "avx2", "baseline"])
def test_narrower_instruction_sets_pass(cap, tmp_path, monkeypatch):
    monkeypatch.setenv("TTNN_OPS_CPU_FEATURES", cap)
    names = ("gelu", "typecast", "transpose", "linear", "softmax", "layer_norm", "sum", "embedding")
    counts = sweeps(tmp_path, "run", *names, "--limit", "120", "--workers", "1")
    assert counts["passed"] == counts["on_device"] == 120


def run_with_cache(folder, **env):
    python(folder.parent, "-c", SCRIPT, env={disk_cache.DIRECTORY_VARIABLE: str(folder), **env})


def test_the_disk_cache_is_shared_reused_and_repaired(tmp_path):
    cache = tmp_path / "cache"
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run_with_cache, [cache] * 2))
    first, second, _ = files = sorted((cache / "kernels").iterdir())
    contents, times = (
        [read(each) for each in files] for read in (type(first).read_bytes, os.path.getmtime)
    )
    run_with_cache(cache)
    assert list(map(os.path.getmtime, files)) == times
    # One file has another kernel's valid code, and one has a flipped bit.
    first.write_bytes(contents[1])
    second.write_bytes(contents[1][:200] + bytes([contents[1][200] ^ 1]) + contents[1][201:])
    run_with_cache(cache)
    assert [each.read_bytes() for each in files] == contents
    if platform.machine() == "x86_64":
        run_with_cache(cache, TTNN_OPS_CPU_FEATURES="baseline")
        assert len(list((cache / "kernels").iterdir())) == 6


def test_a_cache_that_cannot_be_written_costs_only_a_recompile(tmp_path):
    (tmp_path / "file").touch()
    run_with_cache(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == b""


def test_the_allocator_reuses_memory_within_its_bound(put, device, monkeypatch):
    device.release_cached_memory()
    x = put(torch.ones(1 << 20))
    address = ops.relu(x).cell[0].address
    assert ops.relu(x).cell[0].address == address
    monkeypatch.setattr(allocator, "CACHE_LIMIT", 10 << 20)
    results = [ops.relu(x) for _ in range(8)]
    del results
    assert allocator.cached_bytes() == 8 << 20
    device.release_cached_memory()
    assert allocator.cached_bytes() == 0


@pytest.mark.parametrize("width", [4096, 4099])
def test_outputs_that_bypass_the_cache_are_right(width, put):
    values = torch.arange(2100 * width, dtype=torch.int32).view(2100, width)
    x = put(values)
    assert torch.equal(ops.to_torch(ops.concat([x, x + 1], 1)), torch.cat([values, values + 1], 1))


@pytest.mark.parametrize("dtype", [ops.bfloat16, ops.float32], ids=str)
def test_results_do_not_depend_on_the_number_of_threads(dtype, put):
    x = put(torch.randn(301, 517), dtype)
    results = []
    for threads in (1, 2, 5, 1):
        torch.set_num_threads(threads)
        tensors = (ops.sum(x), ops.sum(x, 0), ops.softmax(x, 0), ops.matmul(x, x, transpose_b=True))
        results.append([each.to_list() for each in tensors])
    assert all(result == results[0] for result in results)


def test_a_size_is_dropped_from_the_cache_once_and_kept_if_it_comes_again():
    first, second = (allocator.SizeClass(size) for size in (3 << 20, 5 << 20))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(allocator, "_CLASSES", {each.nbytes: each for each in (first, second)})
        patch.setattr(allocator, "_LARGE", {})
        first()
        second()
        assert allocator.cached_bytes() == second.nbytes
        first()
        second()
        assert allocator.cached_bytes() == first.nbytes + second.nbytes
