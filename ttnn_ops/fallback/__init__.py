"""Torch references, one module a family. Importing this package attaches them.

A fallback gets the caller's own arguments. Unless its op is exact, floats arrive as float64 and
integers as int64, and the library rounds the result once.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
