"""Running the command lines as users do."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]


def environment(**changes):
    return {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"} | changes


def start(folder, *arguments, env=None, **options):
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | environment(**(env or {}))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=env, text=True, **pipes | options)


def python(folder, *arguments, status=0, env=None):
    """Run Python, check its exit status, and return its output and then its errors."""
    with start(folder, *arguments, env=env) as process:
        output, errors = process.communicate(timeout=600)
    assert process.returncode == status, output + errors
    return output, errors


def sweeps(folder, *arguments, status=0):
    """Run ``python -m sweeps`` with ``--json``, and return its whole output parsed."""
    return json.loads(python(folder, "-m", "sweeps", *arguments, "--json", status=status)[0])


def write(path, text):
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
