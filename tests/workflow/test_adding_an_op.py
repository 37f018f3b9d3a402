"""Follow the "Adding an op" guide in a scratch copy, with the guide's own commands and code."""

import re
import shlex
import shutil
import subprocess
import textwrap

import pytest

from tests.commands import ROOT, python

GUIDE = (ROOT / "docs/source/guides/adding_an_op.rst").read_text()


@pytest.fixture
def checkout(tmp_path):
    for name in ("ttnn_ops", "sweeps"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("pyproject.toml", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    git(tmp_path, "init")
    commit(tmp_path)
    return tmp_path


def git(folder, *arguments):
    identity = (
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    )
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "A step")


def run(folder, command, status=0):
    return "".join(python(folder, *shlex.split(command)[1:], status=status))


def follow(folder, command, status=0):
    assert command in GUIDE
    return run(folder, command, status)


def fill_in(checkout, name):
    """Replace the scaffold at the end of a file with the guide's block for that file."""
    block = re.search(rf":caption: {re.escape(name)}\n\n((?:   .*\n|\n)+)", GUIDE)[1]
    text = (checkout / name).read_text()
    (checkout / name).write_text(
        text[: text.rindex("\n@") + 1] + textwrap.dedent(block).strip() + "\n"
    )


def test_the_guide_from_scaffold_to_a_caught_fault(checkout):
    check = "python -m ttnn_ops check elliott"
    assert "TTNN-4730-elliott-operation" in follow(
        checkout, "python -m ttnn_ops new elliott --family unary --issue 4730"
    )
    red = follow(checkout, check, status=1)
    assert all(gap in red for gap in ("contract:", "example:", "sweep:", "write the fallback"))

    fill_in(checkout, "ttnn_ops/registry/ops/unary.py")
    fill_in(checkout, "ttnn_ops/fallback/unary.py")
    # From a subfolder, with another copy of the library on the path.
    assert "elliott (fallback stage) is ready" in follow(checkout / "sweeps" / "grids", check)
    commit(checkout)
    assert "already exists" in run(checkout, "python -m ttnn_ops new elliott --family binary", 2)
    assert not git(checkout, "status", "--short")

    follow(checkout, "python -m ttnn_ops new elliott --stage device")
    assert "write the kernel" in follow(checkout, check, status=1)
    fill_in(checkout, "ttnn_ops/device/shared/unary.py")
    commit(checkout)
    assert "elliott (device stage) is ready" in run(checkout, f"{check} --base HEAD~2")
    added = [
        line for line in git(checkout, "diff", "HEAD~2").splitlines() if re.match(r"\+[^+]", line)
    ]
    assert len(added) <= 22

    git(checkout, "reset", "--soft", "HEAD~2")
    commit(checkout)
    assert "arrive in one commit" in run(checkout, f"{check} --base HEAD~1 --suite smoke", 1)

    kernel = checkout / "ttnn_ops/device/shared/unary.py"
    kernel.write_text(kernel.read_text().replace("m.at_most(abs(x), 1e30)", "abs(x)"))
    assert "is NaN where" in follow(checkout, "python -m sweeps run elliott", status=1)


def test_a_new_family_is_scaffolded_and_bad_names_are_refused(checkout, tmp_path_factory):
    run(checkout, "python -m ttnn_ops new wobble --family signal")
    output = run(checkout, "python -m ttnn_ops check wobble --suite smoke", 1)
    assert (
        "write the fallback of wobble" in output
        and "grid:" not in output
        and "refusals:" not in output
    )
    commit(checkout)
    for arguments in ("../x --family unary", "unary --family unary", "fresh --family floors"):
        assert "error: new: " in run(checkout, f"python -m ttnn_ops new {arguments}", 2)
    assert not git(checkout, "status", "--short")
    assert "not in a checkout" in run(
        tmp_path_factory.mktemp("elsewhere"), "python -m ttnn_ops new x --family y", 2
    )
