"""Kinds of foe from a spreadsheet, of which only those that are fought are read."""

import re
import statistics
from collections.abc import Collection
from typing import NamedTuple

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path, blaming
from .characters import Character
from .columns import columns_of, meanings_of, require_no_row_numbers, unused_columns
from .layouts import SheetLine, SheetTable, is_a_note, lined_up, only_table, padded
from .loading import RulesLike, load_rules
from .party import (
    Faults,
    character_in,
    may_print_modifiers,
    named_scores,
    require_values,
)
from .rule_set import Rules
from .scene_columns import SceneColumns
from .skills import skill_columns
from .spreadsheets import is_blank, sheets_in
from .vocabulary import Vocabulary

# A downloaded list has whole paragraphs in its cells.
TEXT_BYTES = 10 * limits.FILE_BYTES
BELOW_ONE = re.compile(r"(-[0-9]+|0)([.,][0-9]+)?|1/[2-8]|[½¼⅛]")


class Bestiary(NamedTuple):
    """`members` are the kinds asked for, and `names` are those of every row.

    `passed_over` names the columns that were not used.
    """

    members: tuple[Character, ...]
    names: list[str]
    passed_over: list[str]


def read_bestiary(
    path: PathLike, rules: RulesLike, own: SceneColumns, kinds: Collection[str]
) -> Bestiary:
    """Read the rows that `kinds` names, in the sheet's order. A kind may have none."""
    vocabulary = Vocabulary(load_rules(rules), own, is_bestiary=True)
    path = as_path(path, "A bestiary")
    with blaming(path):
        sheets = sheets_in(path, vocabulary.is_heading, TEXT_BYTES)
        return _bestiary(only_table(sheets, vocabulary), vocabulary, kinds)


def _bestiary(
    table: SheetTable, vocabulary: Vocabulary, kinds: Collection[str]
) -> Bestiary:
    header = table.header
    names, fought = _names_and_fought(table, vocabulary, kinds)
    everyone = [padded(line, len(header)) for line in table.lines]
    require_no_row_numbers(header, [line.cells for line in everyone], vocabulary)
    rows = [line.cells for line in fought]
    columns = columns_of(header, rows, vocabulary)
    _require_no_modifiers(everyone, columns, vocabulary.rules)
    skills = skill_columns(header, rows, columns, vocabulary.rules)

    faults = Faults()
    members = []
    for line in fought:
        given = {
            place: name
            for place, name in columns.items()
            if not _is_left_out(name, line.cells[place], vocabulary.rules)
        }
        try:
            require_values(header, line.cells, columns)
            members.append(character_in(header, line.cells, given, skills, vocabulary))
        except SpacerError as error:
            faults.add(line, error)
    faults.require_none()
    return Bestiary(tuple(members), names, unused_columns(header, columns))


def _names_and_fought(
    table: SheetTable, vocabulary: Vocabulary, kinds: Collection[str]
) -> tuple[list[str], list[SheetLine]]:
    """Every row's name, and the one line of each kind that is there."""
    width = len(table.header)
    meanings = meanings_of(table.header, vocabulary)
    place = meanings.index("name")
    wanted = set(map(inputs.plain_name, kinds))
    names = []
    fought: dict[str, SheetLine] = {}
    other_header = None
    for line in table.lines:
        cells = padded(line, width).cells
        name = " ".join(cells[place].split())
        if _is_a_header(name, cells, vocabulary):
            is_the_same = meanings_of(cells, vocabulary) == meanings
            other_header = None if is_the_same else line
            continue
        kind = inputs.plain_name(name)
        if not name or (kind not in wanted and is_a_note(line)):
            continue
        names.append(name)
        if kind not in wanted:
            continue
        if other_header:
            raise SpacerError(
                f"{line.where}: {name} stands under a second header, in "
                f"{other_header.where}. Give the whole bestiary the same columns."
            )
        if kind in fought:
            raise SpacerError(
                f"{fought[kind].where}, {line.where}: the name {name!r} appears twice."
            )
        fought[kind] = lined_up(line, width)
    return names, list(fought.values())


def _is_a_header(name: str, cells: list[str], vocabulary: Vocabulary) -> bool:
    """A row with no name may only go on from the last, with "Con" for a save."""
    if name and vocabulary.meaning(name) != "name":
        return False
    if any(map(inputs.looks_like_number, cells)):
        return False
    essentials = sum(map(vocabulary.is_essential, cells))
    needed = 1 if name else 2
    return essentials >= needed


def _is_left_out(name: str, cell: str, rules: Rules) -> bool:
    """A foe may lack a score, and have a level that no character has."""
    if name == "level":
        return BELOW_ONE.fullmatch(cell.translate(inputs.MINUS_SIGNS)) is not None
    return name in rules.statistics and is_blank(cell)


def _require_no_modifiers(
    lines: list[SheetLine], columns: dict[int, str], rules: Rules
) -> None:
    """A dragon's modifiers could be a rat's scores, so the whole sheet must tell."""
    given = [name for name in columns.values() if name in rules.statistics]
    if not given or not may_print_modifiers(rules):
        return
    rows = [named_scores(line, columns, given).figures for line in lines]
    if sum(map(len, rows)) <= 2:
        return
    usual_best = statistics.median_high(max(row.values()) for row in rows if row)
    too_low = rules.starting_score // 2
    if len(given) == len(rules.statistics):
        too_low = rules.starting_score - 1  # nearly every foe is average at something
    if usual_best <= too_low:
        raise SpacerError(
            f"most rows have no score above {usual_best:g}, so they look like "
            "modifiers. Give the scores or, to leave those columns out, head them as "
            f"in '{given[0]} mod'."
        )
