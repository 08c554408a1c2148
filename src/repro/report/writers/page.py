"""The self-contained HTML page."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from repro.data.names import without_controls
from repro.report.document import Document


def page(document: Document) -> str:
    loader = PackageLoader("repro.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["kind"] = lambda block: type(block).__name__
    return without_controls(environment.get_template("report.html").render(vars(document)))
