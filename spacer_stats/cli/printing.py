"""What the command prints. Users' text stays text: there is no markup, and no control character."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import csv_bytes, write_files
from ..words import aligned, printable

if TYPE_CHECKING:
    import pandas as pd

FAILED_CHECK, BAD_INPUT = 1, 2


def say(text: object) -> None:
    print(printable(str(text)))


def complain(text: object) -> None:
    print(f"Error: {printable(str(text))}", file=sys.stderr)


def show_table(
    table: "pd.DataFrame", out: Path | None, columns: list[str] | None = None, top: int = 200
) -> None:
    """Print the first rows, or write them all as CSV."""
    from ..tables import caption, cells_of, shown_columns

    if out:
        write_files({out: csv_bytes(table)})
        say(f"Wrote {len(table):,} rows to {out}. {caption(table, '')}")
        return
    names = [name for name in columns or shown_columns(table) if name in table]
    rows = zip(*(cells_of(table.head(top), name) for name in names), strict=True)
    more = (
        [f"The first {top:,} of {len(table):,} rows. --out FILE writes them all."] if len(table) > top else []
    )
    say("\n".join([*aligned([names, *rows]), *more, caption(table, "")]))
