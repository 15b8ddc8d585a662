"""A result as a notebook shows it."""

import base64
from html import escape

from bvdesk.api.exporting import Size, encoded, origin_of, page_of
from bvdesk.charts.view import View
from bvdesk.results.result import Result
from bvdesk.storage.tables import shown_rows


def as_html(result: Result, view: View | None = None) -> str:
    page = page_of(result, "overview", view=view)
    picture = base64.b64encode(encoded(page, ".png", Size(dpi=160), origin_of(result))).decode()
    rows = [("th", list(result.table)), *(("td", row) for row in shown_rows(result.table))]
    table = "".join("<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>" for tag, row in rows)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        + (f"<p><b>{escape(result.verdict)}</b></p>" if result.verdict else "")
        + f'<img alt="Error curves" width="760" src="data:image/png;base64,{picture}"><table>{table}</table>'
        + "".join(f"<p>{escape(note)}</p>" for note in result.notes)
        + "</div>"
    )
