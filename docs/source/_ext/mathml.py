"""Formulas as MathML, which browsers draw with no script and no network."""

from docutils import nodes
from latex2mathml.converter import convert


def _visitor(display):
    def visit(translator, node):
        translator.body.append(convert(node.astext(), display=display))
        raise nodes.SkipNode

    return visit, None


def setup(app):
    app.add_html_math_renderer("mathml", _visitor("inline"), _visitor("block"))
    return {"parallel_read_safe": True}
