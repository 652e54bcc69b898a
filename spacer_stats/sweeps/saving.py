"""Tables as the files that their endings promise. No cell ever runs as a formula."""

import csv
import html
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base import limits
from ..base.inputs import looks_like_number
from ..base.outputs import OUR_MARK, require_ending, sealed
from ..base.words import markdown, markdown_table, printable
from ..rules.settings import settings_words

if TYPE_CHECKING:
    import pandas as pd

    from .handouts.handout import Handout

WORKBOOK_ROWS = 2**20 - 1
SHEET = "table"
# The column of a GM screen that holds runs of scores.
SCORES = "scores"
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{caption}</title>
<style>
body {{ font: 1rem/1.4 system-ui, sans-serif; }}
table {{ border-collapse: collapse; }}
th, td {{ padding: .2rem .6rem; border-bottom: 1px solid #ccc; }}
</style>
{table}
<p>{caption}</p>
"""


def table_bytes(table: "pd.DataFrame", path: Path) -> bytes:
    from .handouts.handout import handout_of

    ending = require_ending(path, (".csv", ".xlsx", ".md", ".html", ".txt"), "a table")
    handout = handout_of(table)
    if handout:
        return _handout_bytes(handout, ending)
    if ending == ".xlsx":
        return _workbook(table)
    if ending == ".md":
        return _markdown(table)
    if ending == ".html":
        return _page(table)
    return csv_bytes(table)


def _handout_bytes(handout: "Handout", ending: str) -> bytes:
    from .handouts.page import as_page
    from .handouts.text import as_markdown
    from .handouts.workbook import fill_sheet

    if ending == ".xlsx":
        buffer = io.BytesIO()
        with _one_sheet(buffer) as writer:
            fill_sheet(writer.book, writer.sheets[SHEET], handout)
        return buffer.getvalue()
    if ending == ".md":
        return sealed(as_markdown(handout).encode())
    if ending == ".html":
        return sealed(as_page(handout).encode())
    return _handout_csv(handout)


def _handout_csv(handout: "Handout") -> bytes:
    """Programs look for the headings in the first row, so the title goes below."""
    blanks = [""] * (len(handout.columns) - 1)
    words = ["", *filter(None, [handout.title, handout.subtitle, handout.caption])]
    rows = [handout.headings_on_one_line, *handout.rows]
    rows += [[text, *blanks] for text in words]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(safe_cell, row) for row in rows)
    return spreadsheet_bytes(text.getvalue())


def csv_bytes(table: "pd.DataFrame") -> bytes:
    """Every column under its own name, as a program would want it."""
    headings = [safe_cell(heading) for heading in table.columns]
    safe = _with_texts(table, safe_cell).set_axis(headings, axis="columns")
    if SCORES in safe:
        # A spreadsheet would take 12-13 for a date, but not with a dash.
        safe[SCORES] = safe[SCORES].replace(r"^(\d+)-(\d+)$", r"\1–\2", regex=True)
    return spreadsheet_bytes(safe.to_csv(index=False, lineterminator="\n"))


def spreadsheet_bytes(text: str) -> bytes:
    """Excel needs a BOM to show accents, and other programs prefer none."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def safe_cell(value: object) -> str:
    text = _text(value).replace("\r", " ")
    starts_like_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    if starts_like_formula and not looks_like_number(text):
        return "'" + text
    return text


def _text(value: object) -> str:
    if isinstance(value, dict):
        return settings_words(value)
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return str(value)


def _with_texts(
    table: "pd.DataFrame", write: Callable[[object], str]
) -> "pd.DataFrame":
    """The table with every cell written as text, but for numbers and booleans."""
    import pandas as pd

    columns = [_as_text(column, write) for _, column in table.items()]
    written = pd.DataFrame(dict(enumerate(columns)), copy=False)
    written.columns = table.columns
    return written


def _as_text(column: "pd.Series[Any]", write: Callable[[object], str]) -> Any:
    if column.dtype.kind in "iufb":
        return column.array
    if column.dtype.name == "object":
        return column.map(write, na_action="ignore").to_numpy(object)
    # A column of text has few different values, and each is written once.
    places, values = column.array.factorize()
    # A blank has the place -1.
    return np.array([*map(write, values), None], dtype=object)[places]


def _workbook(table: "pd.DataFrame") -> bytes:
    limits.require(
        len(table), WORKBOOK_ROWS, "rows for a workbook", "Write it as .csv."
    )
    table = _with_texts(table, _text)
    if "seed" in table:
        # A workbook's numbers keep only 15 digits.
        # With str, pandas 2 would write a missing seed as <NA>.
        table = table.astype({"seed": "string"})
    buffer = io.BytesIO()
    with _one_sheet(buffer) as writer:
        table.to_excel(writer, sheet_name=SHEET, index=False, freeze_panes=(1, 0))
    return buffer.getvalue()


@contextmanager
def _one_sheet(buffer: io.BytesIO) -> Iterator[Any]:
    """Yields pandas' writer of a workbook that bears our mark."""
    import pandas as pd

    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        book: Any = writer.book
        sheet = book.add_worksheet(SHEET)
        sheet.add_write_handler(str, _write_as_text)
        yield writer
    with zipfile.ZipFile(buffer, "a") as workbook:
        workbook.comment = OUR_MARK


def _write_as_text(sheet: Any, row: int, column: int, text: str, *style: object) -> int:
    """Left to itself, XlsxWriter takes text such as "=1+1" or "{=A1}" for a formula."""
    if not text:
        return 0  # its code for success
    return int(sheet.write_string(row, column, text, *style))


def _markdown(table: "pd.DataFrame") -> bytes:
    from ..questions.reading import caption, rows_of, shown_columns, titles_of

    names = shown_columns(table)
    rows = rows_of(table, names, len(table))
    header = titles_of(table, names)
    lines = [*markdown_table(header, rows), "", markdown(caption(table, names))]
    text = "\n".join(lines) + "\n\n"
    return sealed(text.encode())


def _page(table: "pd.DataFrame") -> bytes:
    from ..questions.reading import as_html, caption, shown_columns

    names = shown_columns(table)
    note = html.escape(printable(caption(table, names)))
    page = PAGE.format(table=as_html(table, names, len(table)), caption=note)
    return sealed(page.encode())
