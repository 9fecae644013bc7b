"""What the pages share: their templates, and how a figure goes into one."""

import jinja2
from markupsafe import Markup


def templates() -> jinja2.Environment:
    """The pages' templates, which escape every text that is put in them."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader("connote.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def inline(svg: bytes) -> Markup:
    """A figure's file as part of a page. Matplotlib has escaped the text in it."""
    return Markup(svg[svg.index(b"<svg") :].decode())
