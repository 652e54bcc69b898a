"""A handout on a sheet of a workbook, set up to print one page wide."""

import math
from typing import Any

from ...base.words import text_width, wrapped
from .handout import Column, Handout

# In letters, as a spreadsheet measures its columns.
PAGE_WIDTH = 90
NARROWEST_TEXT = 60
MARGIN = 3
# In points.
USUAL_SIZE = 11
TITLE_SIZE = 14
LINE_SPACING = 1.4
A4 = 9  # Excel's code for it


def fill_sheet(book: Any, sheet: Any, handout: Handout) -> None:
    """`book` and `sheet` are XlsxWriter's, which has no types."""
    # The parts stand one below another, and so share their columns' widths.
    figure_width = max(map(_letters, handout.figures))

    def width(column: Column) -> int:
        return _letters(column) if column in handout.side else figure_width

    parts = handout.parts(PAGE_WIDTH, width)
    widest = max(parts, key=lambda part: len(part.figures))
    widths = [width(each) for each in widest.columns]
    if sum(widths) < NARROWEST_TEXT:
        widths.append(NARROWEST_TEXT - sum(widths))  # an empty column, for the words

    writer = _Writer(book, sheet, widths)
    writer.paragraph(handout.title, size=TITLE_SIZE, bold=True)
    writer.paragraph(handout.subtitle)
    for part in parts:
        writer.skip_a_row()
        writer.table(part)
    writer.skip_a_row()
    writer.paragraph(handout.caption)

    sheet.hide_gridlines(2)  # on the screen as well as in print
    sheet.set_paper(A4)
    sheet.fit_to_pages(1, 0)  # one page wide, and as long as it takes
    sheet.ignore_errors({"number_stored_as_text": "A:XFD"})


def _letters(column: Column) -> int:
    return MARGIN + max(map(text_width, [*column.heading, *column.cells]))


class _Writer:
    """It works down the sheet."""

    def __init__(self, book: Any, sheet: Any, widths: list[int]) -> None:
        self.book = book
        self.sheet = sheet
        self.widths = widths
        self.row = 0
        for place, width in enumerate(widths):
            sheet.set_column(place, place, width)

    def skip_a_row(self) -> None:
        self.row += 1

    def paragraph(self, text: str, size: int = USUAL_SIZE, bold: bool = False) -> None:
        if text:
            self._spanning(text, range(len(self.widths)), size, bold=bold)

    def table(self, part: Handout) -> None:
        side = len(part.side)
        figures = range(side, len(part.columns))
        self._spanning(part.across, figures, USUAL_SIZE, bold=True, align="center")
        headings = [each.heading for each in part.columns]
        texts = [each.text for each in headings]
        if any(each.below for each in headings):
            self._cells(texts, side, bold=True)
            self._cells([each.below for each in headings], side, bottom=1)
        else:
            self._cells(texts, side, bold=True, bottom=1)
        for row in part.rows:
            self._cells(list(row), side, bottom=1, bottom_color="#CCCCCC")

    def _cells(self, texts: list[str], side: int, **style: object) -> None:
        for place, text in enumerate(texts):
            align = "left" if place < side else "right"
            look = self.book.add_format({"align": align, **style})
            self.sheet.write(self.row, place, text or None, look)
        self.row += 1

    def _spanning(self, text: str, places: range, size: int, **style: object) -> None:
        look = self.book.add_format(
            {"text_wrap": True, "valign": "top", "font_size": size, **style}
        )
        if len(places) > 1:
            self.sheet.merge_range(self.row, places[0], self.row, places[-1], "", look)
        self.sheet.write(self.row, places[0], text, look)
        # A spreadsheet never fits a row to the text of merged cells.
        room = sum(self.widths[place] for place in places) * USUAL_SIZE / size
        lines = wrapped(text, max(math.floor(room) - MARGIN, 2))
        self.sheet.set_row(self.row, len(lines) * size * LINE_SPACING)
        self.row += 1
