"""Writes the op pages and the generated tables from the registry, before each build."""

import inspect
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import jinja2
from sphinx.ext.napoleon import GoogleDocstring

import ttnn_ops
from sweeps import support
from sweeps.declare import library_grids
from sweeps.trial import planned_call
from tests import faults
from ttnn_ops.debug.budgets import ULPS
from ttnn_ops.device.backends import PACKAGES, backends_of
from ttnn_ops.registry.operation import Op

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["literal"] = lambda name: f"``{name}``"


def _short(annotation):
    text = inspect.formatannotation(annotation).replace("NoneType", "None")
    text = re.sub(r"\b(\w+\.)+(?=\w)", "", text)
    return text.replace("Annotated[float, 'run-time']", "float")


def _signature(operation):
    parameters = operation.parameters.signature.parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters]
    return str(inspect.Signature(bare))


def _parameters(operation):
    declared = operation.parameters.signature.parameters
    rows = []
    for name in operation.parameters.own:
        required = name in declared and declared[name].default is inspect.Parameter.empty
        default = f"``{declared[name].default!r}``" if name in declared else "off"
        rows.append(
            (
                name,
                _short(operation.parameters.annotations[name]),
                "required" if required else default,
            )
        )
    return rows


def _describe_op(op, device):
    tables = {backend: support.support(op, backend) for backend in PACKAGES}
    dtype = next(dtype for dtype, route in tables["cpu"].items() if route != support.REFUSED)
    plan = planned_call(op, support.probe(op, dtype), device).prepared.plan
    grids = library_grids()[op.name]
    return {
        "support": tables,
        "ulps": {dtype.label: count for dtype, count in ULPS[op.accuracy].items()},
        "into": getattr(plan, "into", None),
        "grids": [grid for grid in grids if grid.refusal is None],
        "refusals": [
            grid.name.removeprefix("refuses_") for grid in grids if grid.refusal is not None
        ],
    }


def _describe(operation, device, config):
    text = inspect.getdoc(operation)
    parameters = operation.parameters
    return {
        "op": operation,
        "aliases": sorted(
            n for n, value in vars(ttnn_ops).items() if value is operation and n != operation.name
        ),
        "signature": _signature(operation),
        "summary": " ".join(text.split("\n\n")[0].split()),
        "contract": str(GoogleDocstring(text, config)),
        "parameters": _parameters(operation),
        "placement": sorted(parameters.shared - parameters.hints),
        "hints": sorted(parameters.hints),
        "backends": backends_of(operation),
        "details": _describe_op(operation, device) if isinstance(operation, Op) else None,
    }


def _render(template, path, **context):
    path.parent.mkdir(exist_ok=True)
    path.write_text(TEMPLATES.get_template(f"{template}.rst.jinja").render(**context))


def generate(app):
    root = Path(app.srcdir)
    shutil.rmtree(root / "ops", ignore_errors=True)
    families = defaultdict(list)
    with ttnn_ops.manage_device() as device:
        for operation in ttnn_ops.query_registered_operations(include_experimental=True):
            page = _describe(operation, device, app.config)
            families[operation.family].append(page)
            _render("op", root / "ops" / f"{operation.name}.rst", **page)
        caught = [(each, faults.examine(each, device)) for each in faults.FAULTS]
    for family, pages in families.items():
        modules = dict.fromkeys(page["op"].function.__module__ for page in pages)
        shared = [inspect.getdoc(sys.modules[name]) for name in modules]
        _render(
            "family",
            root / "ops" / f"family-{family}.rst",
            family=family,
            pages=pages,
            shared=shared,
        )
    context = {"families": dict(sorted(families.items())), "dtypes": list(ttnn_ops.DataType)}
    _render("index", root / "ops" / "index.rst", **context)
    _render("support", root / "ops" / "support.rst", backends=list(PACKAGES), **context)
    _render("faults", root / "_generated" / "faults.rst", caught=caught)
    _render("budgets", root / "_generated" / "budgets.rst", ulps=ULPS)


def setup(app):
    app.connect("builder-inited", generate)
    return {"parallel_read_safe": True}
