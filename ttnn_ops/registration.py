"""Importing this module registers every op with its fallback."""

import gc
import importlib

# Hundreds of ops make enough objects to start a full collection. It would walk all of torch's
# objects, free nothing, and take longer than the import itself.
_was_collecting = gc.isenabled()
gc.disable()
try:
    importlib.import_module("ttnn_ops.fallback")
finally:
    if _was_collecting:
        gc.enable()
