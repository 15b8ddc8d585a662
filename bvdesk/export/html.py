"""The parts of a web page that loads nothing from outside. Users' text is escaped."""

import base64
from collections.abc import Iterable
from html import escape

from bvdesk.charts.pages import Page
from bvdesk.export.figures import Size, encoded

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 58rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin: 2rem 0 .4rem } img { max-width: 100% }
.finding { font-size: 1.2rem; font-weight: 600 } .warning { background: #fff3cd; padding: .5rem .8rem; border-radius: 4px }
.table { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9rem }
th, td { padding: .15rem .7rem; text-align: right; white-space: nowrap } .text { text-align: left }
th { border-bottom: 1px solid #1f2328 } tr:nth-child(odd) td { background: #f3f5f8 }
.task { border-left: 3px solid #0b6bb3; padding-left: .7rem } h2 { break-after: avoid }
.muted, summary { color: #59636e } details { margin-top: 1rem } pre { white-space: pre-wrap }
"""


def web_page(title: str, body: Iterable[str]) -> str:
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"{element('title', title)}<style>{_STYLE}</style>",
    ]
    return "\n".join(["<!DOCTYPE html>", '<html lang="en"><head>', *head, "</head><body>", *body, "</body></html>\n"])


def element(tag: str, text: str, kind: str = "") -> str:
    opening = f'{tag} class="{kind}"' if kind else tag
    return f"<{opening}>{escape(text)}</{tag}>" if text or tag == "td" else ""


def picture(page: Page, size: Size, origin: str, description: str) -> str:
    data = base64.b64encode(encoded(page, ".png", size, origin)).decode()
    return f'<img alt="{escape(description)}" width="900" src="data:image/png;base64,{data}">'
