"""The wheel and the example plug-in, installed outside the checkout."""

import json

import pytest

from tests.commands import ROOT, python, write


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Return a function that runs Python with both installed, in an empty folder."""
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("empty")
    options = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site)
    python(folder, "-m", "pip", "install", *options, ROOT, ROOT / "examples" / "plugin")
    write(
        folder / "model.py",
        f"""
        import torch
        from squared_relu.ops import squared_relu
        import ttnn_ops
        assert ttnn_ops.__file__.startswith({str(site)!r}) and ttnn_ops.squared_relu is squared_relu
        for backend in ("cpu", "scalar"):
            x = ttnn_ops.from_torch(torch.randn(9), device=ttnn_ops.open_device(backend=backend))
            ttnn_ops.relu(squared_relu(x))
        """,
    )
    return lambda *arguments: python(folder, *arguments, env={"PYTHONPATH": str(site)})[0]


def test_an_installed_library_and_plug_in_work_together(installed):
    listed = {
        each["name"]: each for each in json.loads(installed("-m", "ttnn_ops", "ops", "--json"))
    }
    assert listed["squared_relu"]["backends"] == ["cpu", "cuda", "scalar"]
    assert listed["relu"]["backends"] == ["cpu", "cuda"]
    for targets in (["concat", "squared_relu"], ["squared_relu", "--backend", "scalar"]):
        counts = json.loads(installed("-m", "sweeps", "run", *targets, "--limit", "40", "--json"))
        assert counts["passed"] == counts["on_device"] == 40
    assert "is ready" in installed("-m", "ttnn_ops", "check", "squared_relu", "--suite", "smoke")
    output = installed("-m", "ttnn_ops", "run", "--report", "out.html", "model.py")
    assert "4 calls: 3 passed, 0 failed, 1 unchecked" in output
    assert "implement these next" in installed("-m", "ttnn_ops", "run", "model.py")
