"""A handout as HTML, in parts that are never wider than the paper or the screen."""

from collections.abc import Callable
from html import escape

from ...questions.reading import AS_TYPED
from .handout import PAPER, PHONE, Column, Handout, ems_on_a_phone, ems_on_paper

# The selectors are long so as to outweigh those of a report's page and of a notebook.
CSS = """
div.handout { max-width: 48rem; margin: 1rem 0; overflow-x: auto; font-size: 13.5px; }
div.handout p { margin: .3em 0; text-align: left; overflow-wrap: anywhere; }
div.handout .title { font-size: 1.3em; font-weight: bold; line-height: 1.25; }
div.handout .title, div.handout .subtitle { break-after: avoid; }
div.handout .caption { font-size: .85em; break-before: avoid; }
div.handout table.part {
  margin: .8em 0; border-collapse: collapse; table-layout: auto; font-size: 1em;
  border-top: 2px solid; border-bottom: 2px solid;
  font-variant-numeric: tabular-nums; break-inside: avoid;
}
div.handout .part th, div.handout .part td {
  padding: .25em .6em; border: 0; text-align: right; overflow-wrap: normal;
}
div.handout .part thead { border-bottom: 1px solid; }
div.handout .part thead th { vertical-align: top; }
div.handout .part thead tr + tr th { width: 4.2em; }
div.handout .part thead th.side { vertical-align: bottom; }
div.handout .part thead th.across { border-bottom: 1px solid; text-align: center; }
div.handout .part th.side { text-align: left; }
div.handout .part th::first-letter { text-transform: none; }
div.handout .part small { display: block; font-size: .8em; font-weight: normal; }
div.handout .part tbody tr { border-bottom: 1px solid #8884; background: none; }
div.handout .part tbody tr > * { white-space: nowrap; }
div.handout .part.tight tr > *, div.handout .part.tight tbody tr > * {
  white-space: normal; overflow-wrap: anywhere;
}
div.handout .on-a-phone { display: none; }
@media (max-width: 670px) {
  div.handout { font-size: 13px; }
  div.handout .part th, div.handout .part td { padding-inline: .3em; }
  div.handout .part td { box-shadow: inset 1px 0 #8884; }
  div.handout .on-a-phone { display: block; }
  div.handout .on-paper { display: none; }
}
@media print { div.handout { overflow: visible; } }
"""
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
@page {{ margin: 15mm; }}
body {{ font: 1rem/1.4 system-ui, sans-serif; }}
{css}</style>
{body}
"""


def as_page(handout: Handout) -> str:
    return PAGE.format(title=escape(handout.title), css=CSS, body=as_html(handout))


def as_html(handout: Handout, *, also_for_phones: bool = True) -> str:
    """It needs `CSS`. If a phone wants other parts than paper, it holds both."""
    tables = _tables(handout, PAPER, ems_on_paper)
    on_a_phone = _tables(handout, PHONE, ems_on_a_phone)
    if also_for_phones and on_a_phone != tables:
        tables = (
            f'<div class="on-paper">{tables}</div>\n'
            f'<div class="on-a-phone">{on_a_phone}</div>'
        )
    lines = [
        f'<div class="handout {AS_TYPED}">',
        _paragraph("title", handout.title),
        _paragraph("subtitle", handout.subtitle),
        tables,
        _paragraph("caption", handout.caption),
        "</div>",
    ]
    return "\n".join(filter(None, lines))


def _paragraph(kind: str, text: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""


def _tables(handout: Handout, room: float, width: Callable[[Column], float]) -> str:
    tables = []
    for part in handout.parts(room, width):
        # If even one column is too wide, words must break.
        is_tight = sum(map(width, part.columns)) > room
        tables.append(_table(part, "part tight" if is_tight else "part"))
    return "\n".join(tables)


def _table(part: Handout, classes: str) -> str:
    corner = [_heading(each, ' class="side" rowspan="2"') for each in part.side]
    across = (
        f'<th scope="colgroup" class="across" colspan="{len(part.figures)}">'
        f"{escape(part.across)}</th>"
    )
    lines = [
        f'<table class="{classes}">',
        "<thead>",
        _row([*corner, across]),
        _row([_heading(each) for each in part.figures]),
        "</thead>",
        "<tbody>",
    ]
    for row in part.rows:
        texts = [escape(cell) for cell in row]
        labels = texts[: len(part.side)]
        figures = texts[len(part.side) :]
        cells = [f'<th scope="row" class="side">{each}</th>' for each in labels]
        cells += [f"<td>{each}</td>" for each in figures]
        lines.append(_row(cells))
    return "\n".join([*lines, "</tbody>", "</table>"])


def _heading(column: Column, attributes: str = "") -> str:
    text, below = column.heading
    small = f" <small>{escape(below)}</small>" if below else ""
    return f'<th scope="col"{attributes}>{escape(text)}{small}</th>'


def _row(cells: list[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>"
