"""Sphinx settings. The op pages come from the registry: see ``_ext/reference.py``."""

import sys
from importlib import metadata
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent / "_ext"), str(Path(__file__).parents[2])]

project = "ttnn_ops"
release = metadata.version("ttnn_ops")
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "mathml", "reference"]
exclude_patterns = ["_ext", "_generated"]
default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"

html_theme = "furo"
html_title = "ttnn_ops"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_math_renderer = "mathml"
html_show_copyright = False
html_copy_source = False
