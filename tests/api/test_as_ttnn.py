import os
import subprocess
import sys
from pathlib import Path

import pytest

import ttnn_ops

ROOT = str(Path(ttnn_ops.__file__).parent.parent)

SCRIPT = """
import torch
import ttnn
import ttnn.operations.activations
import ttnn_ops
from ttnn.device import Arch
from ttnn.model_preprocessing import ParameterDict

assert ttnn is ttnn_ops and Arch is ttnn.Arch
assert ParameterDict is ttnn_ops.model_preprocessing.ParameterDict
assert ttnn.from_torch(torch.zeros(2))
try:
    import ttnn.tracer
except ModuleNotFoundError as error:
    print(error)
print(ttnn.exp(ttnn.from_torch(torch.zeros(1), device=ttnn.open_device(device_id=0))).item())
"""

TTNN_TEST = """
import pytest
import ttnn

@pytest.mark.parametrize("device_params", [{"l1_small_size": 1}], indirect=True)
def test_device(device):
    assert ttnn.GetDefaultDevice() is device

@pytest.mark.parametrize(
    "mesh_device, shape", [((2, 4), (2, 4)), (2, (1, 2))], indirect=["mesh_device"]
)
def test_mesh(mesh_device, shape):
    assert mesh_device.shape == shape

def test_own_fixture(reset_seeds):
    assert reset_seeds == "mine"
"""

CONFTEST = """
import pytest
import ttnn

@pytest.fixture
def reset_seeds():
    return "mine"
"""

OTHER_TEST = """
import sys
import pytest
import ttnn

def test_nothing_is_shadowed(request):
    assert ttnn.IS_REAL and "torch" not in sys.modules
    with pytest.raises(pytest.FixtureLookupError):
        request.getfixturevalue("device")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "ttnn.py").write_text("IS_REAL = True")
    environment = os.environ | {"PYTHONPATH": ROOT, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        done = subprocess.run(
            [sys.executable, "-m", *command.split()],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_a_script_runs_as_ttnn(run):
    output = run("ttnn_ops run --as-ttnn script.py", script=SCRIPT)
    assert "not implemented in ttnn_ops\n1.0\n" in output


def test_tests_run_as_ttnn(run):
    command = "pytest -p pytest_ttnn_ops --as-ttnn"
    assert "4 passed" in run(command, test_it=TTNN_TEST, conftest=CONFTEST)


def test_nothing_changes_without_the_flag(run):
    assert "1 passed" in run("pytest -p pytest_ttnn_ops", test_it=OTHER_TEST)


def test_submodules_are_views_of_the_top_level():
    assert ttnn_ops.types.BufferType is ttnn_ops.BufferType
    assert ttnn_ops.core.divup(5, 2) == 3
    assert ttnn_ops.device.is_wormhole_b0()
    assert ttnn_ops._ttnn.tensor.Tensor is ttnn_ops.Tensor


@pytest.mark.parametrize(
    "use",
    [
        lambda device: ttnn_ops.KernelDescriptor,
        lambda device: ttnn_ops.device.get_memory_view,
        lambda device: ttnn_ops.operations.ccl,
        lambda device: ttnn_ops.zeros([1]).extract_shard,
        lambda device: ttnn_ops.experimental.all_to_all_async,
        lambda device: device.get_fabric_node_id,
    ],
)
def test_a_missing_name_says_so(device, use):
    with pytest.raises(AttributeError, match="it is not implemented here"):
        use(device)
