"""The self-contained HTML page."""

import base64
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from repro.report.exhibits import Exhibit, Tabular
from repro.report.numbers import cells, is_numeric

_MOST_ROWS = 400


def page(
    sections: Mapping[str, list[Exhibit]], previews: Mapping[str, bytes], **context: Any
) -> str:
    shown: dict[str, list[dict[str, Any]]] = {}
    elsewhere, counts = [], {"Table": 0, "Figure": 0}
    for section, exhibits in sections.items():
        shown[section] = []
        for exhibit in exhibits:
            if isinstance(exhibit, Tabular) and not exhibit.on_page:
                elsewhere.append(exhibit.name)
                continue
            kind = "Table" if isinstance(exhibit, Tabular) else "Figure"
            counts[kind] += 1
            content = (
                _table(exhibit)
                if isinstance(exhibit, Tabular)
                else {"image": base64.b64encode(previews[exhibit.name]).decode()}
            )
            shown[section].append(
                {
                    "kind": kind,
                    "number": counts[kind],
                    "name": exhibit.name,
                    "caption": exhibit.caption,
                }
                | content
            )
    environment = Environment(
        loader=PackageLoader("repro.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        sections=shown, elsewhere=elsewhere, **context
    )


def _table(table: Tabular) -> dict[str, Any]:
    frame = table.shown.head(_MOST_ROWS)
    return {
        "head": [str(name) for name in frame.columns],
        "rows": cells(frame, table.blank),
        "numeric": [is_numeric(column) for _, column in frame.items()],
        "more": len(table.shown) - len(frame),
    }
