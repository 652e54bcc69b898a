"""The notes of several plays of a scene. What holds for some is never said of all."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..base.words import first_few

if TYPE_CHECKING:
    pass

# The column for the notes of a row that do not hold for every row.
ROW_NOTE = "row_note"
MOST_IN_A_CAPTION = 5
MOST_ROWS_NAMED = 3


class Noted(NamedTuple):
    """One row's notes. Its `label` follows the word "With"."""

    label: str
    notes: Sequence[str]


def shared_notes(rows: Sequence[Noted]) -> list[str]:
    if not rows:
        return []
    shared = []
    for note in rows[0].notes:
        if all(note in row.notes for row in rows):
            shared.append(note)
    return shared


def row_notes(rows: Sequence[Noted], shared: Sequence[str]) -> dict[str, list[str]]:
    """The column of each row's own notes, unless there are none."""
    texts = []
    for row in rows:
        own = [note for note in row.notes if note not in shared]
        texts.append(" ".join(own))
    return {ROW_NOTE: texts} if any(texts) else {}


def notes_of_some(
    rows: Sequence[Noted], said: Sequence[str], has_a_column: bool = True
) -> list[str]:
    """For a caption: a note of each kind not yet `said`, with the rows it holds for."""
    labels: dict[str, list[str]] = {}
    for row in rows:
        for note in row.notes:
            if note not in said:
                labels.setdefault(note, []).append(row.label)
    kinds = set(map(_kind, said))
    sentences: list[str] = []
    for note, holders in labels.items():
        kind = _kind(note)
        if kind not in kinds and len(sentences) < MOST_IN_A_CAPTION:
            kinds.add(kind)
            sentences.append(f"With {first_few(holders, MOST_ROWS_NAMED)}: {note}")
    if has_a_column and len(sentences) < len(labels):
        sentences.append(f"The table's column {ROW_NOTE} has each row's own notes.")
    return sentences


def _kind(note: str) -> str:
    """Notes that differ only in a chance are of one kind."""
    return re.sub(r"[<>]?[\d.]+%", "", note)
