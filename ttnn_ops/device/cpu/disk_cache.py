"""Compiled kernels on disk. Whatever is wrong with an entry, it only costs a recompile.

A key covers the IR, the LLVM version and the instruction set. A file is the SHA-256 of its key and
its code, then the code, so a damaged or misplaced one is never run.
"""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

DIRECTORY_VARIABLE = "TTNN_OPS_CACHE_DIR"
_DIGEST_BYTES = 32


def directory() -> Path:
    root = os.environ.get(DIRECTORY_VARIABLE) or platformdirs.user_cache_dir("ttnn_ops")
    return Path(root, "kernels")


def _digest(key: str, machine_code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + machine_code).digest()


def read(key: str) -> bytes | None:
    try:
        content = (directory() / key).read_bytes()
    except OSError:
        return None
    machine_code = content[_DIGEST_BYTES:]
    return machine_code if content[:_DIGEST_BYTES] == _digest(key, machine_code) else None


def write(key: str, machine_code: bytes) -> None:
    with contextlib.suppress(OSError):
        directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory()) as staging:
            staged = Path(staging, key)
            staged.write_bytes(_digest(key, machine_code) + machine_code)
            staged.replace(directory() / key)
