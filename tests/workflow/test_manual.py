"""The manual's own code runs."""

import doctest
import re
import textwrap

import pytest

from tests.commands import ROOT, sweeps

PAGES = [
    path
    for path in sorted((ROOT / "docs/source/guides").glob("*.rst"))
    if "\n>>> " in path.read_text()
]


def python_blocks(name):
    text = (ROOT / "docs/source/guides" / name).read_text()
    blocks = re.findall(r"code-block:: python\n(?:   :.*\n)?\n((?:   .*\n|\n)+)", text)
    return [textwrap.dedent(block) for block in blocks]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_doctests(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert attempted and not failed


def test_the_guides_grid_passes_with_the_guides_candidate(tmp_path):
    (tmp_path / "grid.py").write_text(python_blocks("sweeps.rst")[0])
    (tmp_path / "mine.py").write_text(python_blocks("your_kernel.rst")[0])
    counts = sweeps(tmp_path, "run", "grid.py", "--candidate", "softmax=mine:softmax")
    assert 0 < counts["on_device"] < counts["passed"]
