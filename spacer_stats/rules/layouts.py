"""Finding the table of characters in a sheet, among titles, margins and notes."""

import re
from itertools import zip_longest
from typing import NamedTuple

from ..base.errors import SpacerError
from ..base.words import listed
from .headings import kind_stated, meaning, plain_heading, prints_totals, words_of
from .rule_set import Rules
from .spreadsheets import Rows, has_letters, is_an_error, require_a_value
from .statuses import is_about_conditions
from .vocabulary import Vocabulary

# Where the characters stand in columns, one of these may head the column of headings.
CORNERS = {
    *("stat", "stats", "statistic", "statistics"),
    *("attribute", "attributes", "ability", "abilities"),
}
# In a header of two rows, these may stand over a character's own columns.
GROUPS = CORNERS | {
    *("score", "scores", "skill", "skills", "condition", "conditions", "status"),
    *("character", "physical", "mental", "social", "body", "mind", "core", "base"),
    *("other", "details", "info", "sheet"),
}


class SheetLine(NamedTuple):
    """One character's cells. `where` is as the spreadsheet numbers them."""

    where: str
    cells: list[str]
    follows_a_gap: bool


class SheetTable(NamedTuple):
    """Turned round if need be, so that each character has a line."""

    header: list[str]
    lines: list[SheetLine]
    notes: list[SheetLine]


def party_table(sheets: dict[str, Rows], vocabulary: Vocabulary) -> SheetTable:
    """The table with a cell for every heading, and its notes set apart."""
    table = only_table(sheets, vocabulary)
    lines = [lined_up(line, len(table.header)) for line in table.lines]
    notes = []
    while len(lines) > 1 and is_a_note(lines[-1]):
        notes.append(lines.pop())
    return SheetTable(table.header, lines, notes)


def only_table(sheets: dict[str, Rows], vocabulary: Vocabulary) -> SheetTable:
    """The one table of characters in a file, with its lines as they stand."""
    tables = {}
    for name, rows in sheets.items():
        if table := _table_in(rows, vocabulary):
            tables[name] = table
    if not tables:
        raise SpacerError(_why_no_table(sheets, vocabulary))
    if len(tables) > 1:
        kind = "bestiary" if vocabulary.is_bestiary else "party"
        raise SpacerError(
            f"the sheets {listed(map(repr, tables))} each hold a {kind}. "
            "Hide all but one."
        )

    (table,) = tables.values()
    for heading in table.header:
        require_a_value(heading, "a heading")
    return table


def _why_no_table(sheets: dict[str, Rows], vocabulary: Vocabulary) -> str:
    rules = vocabulary.rules
    cells: set[str] = set()
    for rows in sheets.values():
        cells.update(*rows)
    if not any(cells):
        return "the file is empty."

    meanings = set(map(vocabulary.meaning, cells))
    has_name = "name" in meanings
    no_name = (
        "there is no header with a 'name' column. "
        "Write Name over the characters' names."
    )
    if meanings & vocabulary.essentials:
        if has_name:
            others = "statistics" if meanings & set(rules.statistics) else "headings"
            return f"Name and the {others} must stand in one header."
        return no_name
    for cell in sorted(cells):
        require_a_value(cell, "no column is a statistic, and a cell")
    no_statistic = (
        f"no column is a statistic. Those of {rules.name} are "
        f"{listed(rules.statistics)}. Use those headings, or give the rule set that "
        "the sheet is for."
    )
    if vocabulary.spellings:
        no_statistic += f" Or use the scene's own: {listed(vocabulary.spellings)}."
    return no_statistic if has_name else f"{no_name} Also, {no_statistic}"


def _table_in(rows: Rows, vocabulary: Vocabulary) -> SheetTable | None:
    """The characters may stand in rows or, failing that, in columns."""
    table = _table_of(rows, "row", vocabulary)
    if table:
        return table
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    return _table_of(columns, "column", vocabulary)


def _table_of(lines: Rows, line_name: str, vocabulary: Vocabulary) -> SheetTable | None:
    """From the first line that is a header."""
    for number, own in enumerate(lines):
        for cells in (_with_headings_above(lines, number), own):
            start = _start_of_header(cells, lines, number, vocabulary)
            if start is None:
                continue
            headings = cells[start:]
            above = lines[number - 1][start:] if number else []
            header = _joined_header(above, headings, vocabulary)
            body = _lines_under(headings, lines, number, start, line_name)
            return SheetTable(header, body, notes=[])
    return None


def _lines_under(
    headings: list[str], lines: Rows, number: int, start: int, line_name: str
) -> list[SheetLine]:
    """The filled lines after the header's `number`, from the cell at `start` on."""
    body = []
    for place in range(number + 1, len(lines)):
        cells = lines[place][start:]
        # A long sheet may repeat its header.
        if any(cells) and cells != headings:
            where = f"{line_name} {place + 1}"
            follows_a_gap = not any(lines[place - 1])
            body.append(SheetLine(where, cells, follows_a_gap))
    return body


def _cell_at(line: list[str], place: int) -> str:
    return line[place] if place < len(line) else ""


def _with_headings_above(lines: Rows, number: int) -> list[str]:
    """In a header of two lines, "Name" may stand over a blank."""
    cells = list(lines[number])
    if number == 0:
        return cells
    below = range(number + 1, len(lines))
    for place, upper in enumerate(lines[number - 1]):
        if not upper or _cell_at(cells, place):
            continue
        if any(_cell_at(lines[later], place) for later in below):
            cells += [""] * (place + 1 - len(cells))
            cells[place] = upper
    return cells


def _start_of_header(
    cells: list[str], lines: Rows, number: int, vocabulary: Vocabulary
) -> int | None:
    """Where the table starts in this line, if it is a header, after any margin."""
    if not any(map(vocabulary.is_essential, cells)):
        return None
    meanings = list(map(vocabulary.meaning, cells))
    first_known = next(place for place, name in enumerate(meanings) if name)
    below = lines[number + 1 :]
    filled_before = [
        place
        for place in range(first_known)
        if any(_cell_at(line, place) for line in below)
    ]
    if "name" in meanings:
        if below and _goes_on(meanings, below[0], vocabulary):
            return None
        return min(filled_before, default=first_known)
    if below and "name" in map(vocabulary.meaning, below[0]):
        return None  # the header goes on in the next line

    # The names may have a blank heading, unless another column could be the names too.
    names = first_known - 1
    if names not in filled_before:
        return None
    if cells[names] and plain_heading(cells[names]) not in CORNERS:
        return None
    for line in below:
        if any(line[first_known:]) and any(map(has_letters, line[:names])):
            return None
    return names


def _goes_on(
    meanings: list[str | None], below: list[str], vocabulary: Vocabulary
) -> bool:
    """As "Name, HP, Stats" does, if "STR" stands under "Stats"."""
    if any(name in vocabulary.rules.statistics for name in meanings):
        return False
    under_name = _cell_at(below, meanings.index("name"))
    if under_name and vocabulary.meaning(under_name) != "name":
        return False
    return any(map(vocabulary.is_essential, below))


def _joined_header(
    above: list[str], header: list[str], vocabulary: Vocabulary
) -> list[str]:
    """One heading for each column, from a header and the line above it.

    An upper heading reaches to the next one. The line may also be only a title.
    """
    rules = vocabulary.rules
    is_a_title = _is_a_title(above, header, rules)
    joined = []
    group = ""
    for place, own in enumerate(header):
        upper = _cell_at(above, place)
        if upper == own:
            group = ""
        elif upper:
            group = upper
        is_a_skill = meaning(own, rules) in rules.skills
        if vocabulary.meaning(own) in vocabulary.spellings:
            joined.append(own)
        elif own and vocabulary.meaning(upper) in vocabulary.spellings:
            # "Number" under "Attacks" may be that track, and must not pass for less.
            joined.append(f"{upper} {own}")
        elif not group or not own or (is_a_title and not is_a_skill):
            joined.append(own)
        elif _name_a_skill(group, own, rules):
            joined.append(f"{group} {own}")
        else:
            if not is_a_title:
                _require_own_column(group, own, rules)
            joined.append(own)
    return joined


def _is_a_title(above: list[str], header: list[str], rules: Rules) -> bool:
    """A title has none of our headings, and starts no later than the statistics."""
    filled = [place for place, cell in enumerate(above) if cell]
    for place in filled:
        if meaning(above[place], rules) or plain_heading(above[place]) in GROUPS:
            return False
    before = header[: min(filled, default=0)]
    return not any(meaning(heading, rules) in rules.statistics for heading in before)


def _name_a_skill(group: str, own: str, rules: Rules) -> bool:
    """As "Saves" over "DEX" do, or "Skill levels" over "Stealth"."""
    skill = meaning(f"{group} {own}", rules)
    if skill not in rules.skills:
        return False
    # Where both say what the cells are, the nearer heading has the last word.
    return not (kind_stated(group, skill) and kind_stated(own, skill))


def _require_own_column(group: str, own: str, rules: Rules) -> None:
    """A size under "Weapon" is not the character's."""
    name = meaning(own, rules)
    if name is None and not is_about_conditions(own, rules):
        return
    is_their_own = any(word in GROUPS for word in plain_heading(group).split("_"))
    if name in rules.skills and prints_totals(rules):
        says_what = kind_stated(group) and not kind_stated(own, name)
        if says_what or "passive" in words_of(group) or not is_their_own:
            raise SpacerError(
                f"{own!r} stands under {group!r}, so it may not be the character's "
                f"total or level. If it is, head it only '{name} total' or "
                f"'{name} level'. If not, remove the column."
            )
    elif not is_their_own:
        raise SpacerError(
            f"{own!r} stands under {group!r}, so it may not be the character's own. "
            "Remove the one or the other."
        )


def lined_up(line: SheetLine, width: int) -> SheetLine:
    if any(cell and not is_an_error(cell) for cell in line.cells[width:]):
        raise SpacerError(
            "the rows do not line up with the header: "
            f"{line.where} has more cells than it."
        )
    return padded(line, width)


def padded(line: SheetLine, width: int) -> SheetLine:
    """With just so many cells: blanks are added, and any further ones cut off."""
    cells = [_cell_at(line.cells, place) for place in range(width)]
    return line._replace(cells=cells)


def is_a_note(line: SheetLine) -> bool:
    """One cell of words. A lone name may be a character whose scores were forgotten."""
    texts = {cell for cell in line.cells if cell}
    if len(texts) != 1:
        return False
    (text,) = texts
    if is_an_error(text):
        return False
    if re.match(r"[#*]|.*:", text):
        return True
    return line.follows_a_gap and " " in text
