"""The debug decorator from the command line and from pytest, with its reports and reproducers."""

import json
import shutil
from pathlib import Path

import pytest
import torch

import ttnn_ops as ops
from tests.commands import python, write
from ttnn_ops.debug import reproducer

MODEL = """
    import sys
    import torch
    import ttnn_ops

    device = ttnn_ops.open_device()
    x = ttnn_ops.from_torch(torch.randn(8, 40), ttnn_ops.bfloat8_b, device=device)
    y = ttnn_ops.gelu(x, variant=ttnn_ops.GeluVariant.Tanh)
    print(sys.argv[1:], ttnn_ops.to_torch(ttnn_ops.exp(y)).shape)
"""
BAD = ("--candidate", "gelu=mine:bad")


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "model.py", MODEL)
    write(tmp_path / "mine.py", "def bad(x, **options): return x.relu()")
    return tmp_path


def test_a_failure_is_reported_saved_and_replayed(folder):
    files = ("--report", "out.json", "--report", "out.html", "--reproducers", "saved")
    output, _ = python(
        folder,
        "-m",
        "ttnn_ops",
        "run",
        "--enable-debug-decorator",
        *BAD,
        *files,
        "model.py",
        "--pcc",
        status=1,
    )
    assert "['--pcc']" in output and "First failure: gelu at model.py:7" in output
    report = json.loads((folder / "out.json").read_text())
    assert report["version"] == 1
    assert [(each["op"], each["passed"]) for each in report["records"]] == [
        ("gelu", False),
        ("exp", True),
    ]
    assert "model.py:7" in (folder / "out.html").read_text()
    (saved,) = (folder / "saved").iterdir()
    again, _ = python(folder, "-m", "ttnn_ops", "replay", saved, *BAD, status=1)
    assert report["records"][0]["reason"] in again.split("First failure")[1]
    assert "add --candidate" in python(folder, "-m", "ttnn_ops", "replay", saved)[0]


def test_blame_takes_a_script(folder):
    output, _ = python(folder, "-m", "ttnn_ops", "blame", *BAD, "model.py")
    assert "1. the wrong gelu kernel at model.py:7" in output


def test_a_scripts_error_keeps_its_traceback_and_the_table(folder):
    write(folder / "model.py", MODEL + "    1 / 0")
    output, errors = python(
        folder, "-m", "ttnn_ops", "run", "--enable-debug-decorator", "model.py", status=1
    )
    assert "2 passed" in output and "ZeroDivisionError" in errors and "runpy" not in errors


def test_the_environment_switches_comparison_mode_on(folder):
    output, _ = python(
        folder, "model.py", env={"TTNN_CONFIG_OVERRIDES": '{"enable_comparison_mode": true}'}
    )
    assert "2 calls: 2 passed" in output


@pytest.mark.parametrize(
    "flags", [["--enable-debug-decorator"], ["--ttnn-enable-debug-decorator", "-n", "2"]]
)
def test_pytest_fails_only_the_test_with_a_wrong_call(flags, folder):
    write(
        folder / "test_model.py",
        """
        import torch, ttnn_ops
        x = ttnn_ops.from_torch(torch.randn(8, 40), device=ttnn_ops.open_device())
        def test_wrong(): ttnn_ops.gelu(x)
        def test_right(): ttnn_ops.exp(x)
        """,
    )
    output, _ = python(folder, "-m", "pytest", *flags, *BAD, "--debug-report", "out.json", status=1)
    assert "1 failed, 1 passed" in output and "FAILED test_model.py::test_wrong" in output
    assert "2 calls: 1 passed, 1 failed" in output
    assert len(json.loads((folder / "out.json").read_text())["records"]) == 2


def test_pytest_without_the_flag_does_not_import_torch(tmp_path):
    write(
        tmp_path / "test_light.py",
        "import sys\ndef test_light(): assert 'torch' not in sys.modules",
    )
    assert "1 passed" in python(tmp_path, "-m", "pytest")[0]


def test_the_page_escapes_users_text_and_loads_nothing(put, tmp_path):
    def hostile(x):
        raise ValueError("</script><img src=x onerror=alert(1)>")

    checking = ops.enable_debug_decorator(on_mismatch="record", summary=False)
    with ops.use_candidate(ops.relu, hostile), checking as report, pytest.raises(ValueError):
        ops.relu(put([1.0]))
    ops.write_report(report, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<img" not in page and "&lt;img" in page and "http" not in page


def fail_into(folder, put, times=1):
    checking = ops.enable_debug_decorator(on_mismatch="record", reproducers=folder, summary=False)
    with ops.use_candidate(ops.relu, torch.neg), checking as report:
        for _ in range(times):
            ops.relu(put(torch.randn(256)))
    return report


def test_reproducers_take_bounded_space(put, tmp_path, monkeypatch, caplog):
    fail_into(tmp_path, put, times=5)
    assert len(list(tmp_path.iterdir())) == 1
    monkeypatch.setattr(reproducer, "FOLDER_LIMIT_BYTES", 2000)
    assert fail_into(tmp_path, put).failures[0].reproducer is None
    assert len(list(tmp_path.iterdir())) == 1 and "no reproducer was saved" in caplog.text


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("call.json", lambda text: text[:40], "not valid JSON"),
        (
            "call.json",
            lambda text: text.replace(b'"version": 1', b'"version": 9'),
            "format version 9",
        ),
        ("call.json", lambda text: text.replace(b"256", b"999"), "damaged"),
        ("call.json", lambda text: text.replace(b"FLOAT32", b"__class__"), "damaged"),
        ("tensors.safetensors", lambda text: text[:-9], "cannot read"),
        ("tensors.safetensors", lambda text: text[:-1] + bytes([text[-1] ^ 1]), "checksum"),
    ],
)
def test_a_damaged_reproducer_says_what_is_wrong(name, damage, message, put, device, tmp_path):
    saved = Path(fail_into(tmp_path, put).failures[0].reproducer)
    (saved / name).write_bytes(damage((saved / name).read_bytes()))
    with pytest.raises(ValueError, match=message):
        reproducer.load(saved, device)


def test_a_version_1_reproducer_still_opens(device, tmp_path):
    saved = shutil.copytree(Path(__file__).parent / "reproducer_v1", tmp_path / "saved")
    # As Notepad saves it.
    text = (saved / "call.json").read_text()
    (saved / "call.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert reproducer.load(saved, device)[0]().to_list() == [[0, 11], [3, 13]]
