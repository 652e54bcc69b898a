"""Showing a table for a rulebook."""

from pathlib import Path
from typing import TYPE_CHECKING

from .printing import say, show_table

if TYPE_CHECKING:
    import pandas as pd


def show_handout(table: "pd.DataFrame", out: Path | None) -> None:
    if out:
        show_table(table, out)
    else:
        say(repr(table))
