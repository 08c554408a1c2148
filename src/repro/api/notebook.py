"""How a result shows in Jupyter."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def as_html(paragraphs: Iterable[str], table: pd.DataFrame) -> str:
    """Users' text stays text: `tex2jax_ignore` keeps Jupyter from typesetting a `$`."""
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)
    grid = table.to_html(index=False, border=0, na_rep="") if len(table) else ""
    return f'<div class="tex2jax_ignore mathjax_ignore">{text}{grid}</div>'
