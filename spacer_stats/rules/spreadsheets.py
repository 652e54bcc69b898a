"""A spreadsheet, however it was saved, as rows of text."""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import read_bytes
from .workbooks import NO_VALUE, Extras, Merge, extras_in

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Rows = list[list[str]]
SEPARATORS = ",;\t|"
# The header is within this many characters of the start.
OPENING = 20_000
# As in #N/A, #REF! and #NAME?, in any language, or LibreOffice's Err:502.
ERROR = re.compile(r"#(N/[ABD]|NV|GETTING_DATA|\S+[!?])|Err:\d+")


def sheets_in(
    path: Path, is_heading: Callable[[str], bool], text_bytes: int = limits.FILE_BYTES
) -> dict[str, Rows]:
    """Each visible sheet by name. A text file is one sheet."""
    if zipfile.is_zipfile(path) or path.suffix.lower() == ".xls":
        data = read_bytes(path, limits.WORKBOOK_BYTES)
        return _workbook(data, is_heading)
    return {"": _separated(read_bytes(path, text_bytes), is_heading)}


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—")


def has_letters(cell: str) -> bool:
    return re.search(r"[^\W\d]", cell) is not None


def number_in(cell: str, what: str) -> int:
    # A spreadsheet with decimal commas writes 14 as 14,0.
    return inputs.whole(re.sub(",00?$", "", cell), what)


def is_an_error(cell: str) -> bool:
    return ERROR.fullmatch(cell) is not None


def require_a_value(cell: str, what: str) -> None:
    if cell == NO_VALUE:
        raise SpacerError(
            f"{what} is a formula with no stored value. Recalculate the workbook in "
            "a spreadsheet program and save it, or type the value."
        )
    if is_an_error(cell):
        raise SpacerError(
            f"{what} is the error {cell}. Mend its formula, or type the value."
        )


def _text(cell: object) -> str:
    # A workbook gives whole numbers as floats.
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    visible = re.sub("[\u200b\ufeff]", "", str(cell))
    return unicodedata.normalize("NFC", visible).strip()


def _workbook(data: bytes, is_heading: Callable[[str], bool]) -> dict[str, Rows]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    # This comes first, since the library makes room for every cell up to the furthest.
    extras_by_sheet = extras_in(data)
    sheets = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            extras = extras_by_sheet.get(about.name, Extras(about.name))
            merges = extras.merges
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=merges is None)
            if merges is None:
                merges = sheet.merged_cell_ranges
            sheets[about.name] = _unmerged(_as_shown(sheet, extras), merges, is_heading)
    except CalamineError as error:
        raise SpacerError(
            f"it cannot be read as a workbook: {error}. Save it as .xlsx, .ods or CSV."
        ) from None
    return sheets


def _as_shown(sheet: "CalamineSheet", extras: Extras) -> Rows:
    """The cells with the signs and errors that the designer sees in them."""
    from python_calamine import CellError

    last_row, last_column = sheet.end or (0, 0)
    extras.reach(last_row, last_column)
    rows = [[""] * extras.width for _ in range(extras.height)]
    stored: Sequence[Sequence[object]] = sheet.to_python(
        skip_empty_area=False, preserve_errors=True
    )
    for row, values in enumerate(stored):
        for column, value in enumerate(values):
            if isinstance(value, CellError):
                rows[row][column] = value.value
            else:
                rows[row][column] = _text(value)
    for row, column in extras.signed:
        if rows[row][column][:1].isdigit():
            rows[row][column] = "+" + rows[row][column]
    for (row, column), error in extras.errors.items():
        rows[row][column] = error
    return rows


def _unmerged(
    rows: Rows, merges: list[Merge], is_heading: Callable[[str], bool]
) -> Rows:
    """A cell that is merged over several characters holds for each of them."""
    for (top, left), (bottom, right) in merges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        cell = rows[top][left]
        if is_heading(cell):
            continue
        for row in rows[top : bottom + 1]:
            for column in range(left, min(right + 1, len(row))):
                row[column] = cell
    return rows


def _separated(data: bytes, is_heading: Callable[[str], bool]) -> Rows:
    text = _decoded(data)
    separator = max(
        SEPARATORS, key=lambda each: _headings_found(text, each, is_heading)
    )
    rows: Rows = []
    try:
        for row in _reader(text, separator):
            rows.append([_text(cell) for cell in row])
    except csv.Error as error:
        raise SpacerError(f"row {len(rows) + 1} cannot be read: {error}.") from None

    # A quote that is never closed swallows every row after it.
    last_row = rows[-1] if rows else []
    last_cell = last_row[-1] if last_row else ""
    if "\n" in last_cell and not text.rstrip().endswith('"'):
        raise SpacerError(
            "the rows do not line up with the header: "
            f"a quote in row {len(rows)} is never closed."
        )
    return rows


def _decoded(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Left to choose, it garbles short files with a few accents.
    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf
    )
    if not readings:
        raise SpacerError(
            "it is neither text nor a workbook. Save it as CSV UTF-8, .xlsx or .ods."
        )
    # Valid UTF-8 is never anything else.
    for reading in readings:
        if "utf_8" in reading.could_be_from_charset:
            return str(reading)
    return str(readings[0])


def _headings_found(
    text: str, separator: str, is_heading: Callable[[str], bool]
) -> int:
    """The most headings that stand in one row or column, if this is the separator."""
    rows = [row for row in _reader(text[:OPENING], separator) if len(row) > 1]
    columns = zip_longest(*rows, fillvalue="")
    most = 0
    for line in [*rows, *columns]:
        headings = sum(is_heading(_text(cell)) for cell in set(line))
        most = max(most, headings)
    return most


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    file = io.StringIO(text, newline=None)
    return csv.reader(file, delimiter=separator, skipinitialspace=True)
