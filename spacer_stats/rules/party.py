"""A party from a spreadsheet: a character in each row, or in each column."""

import re
import statistics
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..base.files import PathLike, as_path, blaming
from ..base.words import listed
from ..chance.formulas import parse
from .characters import Character
from .headings import columns_of, is_a_corner, meaning, require_own_columns
from .loading import RulesLike, load_rules
from .rule_set import Rules
from .spreadsheets import Rows, sheets_in
from .statuses import conditions_under, is_about_conditions, words_in

# What a row under the characters may hold, by its name.
SUMMARIES: dict[str, Callable[[list[int]], float]] = {
    **dict.fromkeys(("total", "totals", "sum"), sum),
    **dict.fromkeys(("average", "averages", "avg", "mean"), statistics.mean),
    **dict.fromkeys(("highest", "maximum", "max", "best"), max),
    **dict.fromkeys(("lowest", "minimum", "min", "worst"), min),
    "median": statistics.median,
}
FILLERS = {"", "party", "crew", "group", "team", "grand", "all", "score", "scores", "stats", "the", "of"}
ALSO_NAMES = {"max", "min", "best"}
MOST_FAULTS = 30


class Party(NamedTuple):
    """`passed_over` names the columns and rows that were not used."""

    members: tuple[Character, ...]
    passed_over: list[str]


class _Line(NamedTuple):
    """One character's cells. `where` is as the spreadsheet numbers them."""

    where: str
    cells: list[str]
    follows_a_gap: bool


def load_party(path: PathLike, rules: RulesLike = None) -> tuple[Character, ...]:
    """The characters in a CSV, .xlsx or .ods file that has their names and their scores."""
    return read_party(path, rules).members


def read_party(path: PathLike, rules: RulesLike = None, tracks: Collection[str] = ()) -> Party:
    """A column named for one of a scene's `tracks` is read too, and kept among the scores."""
    rules, path = load_rules(rules), as_path(path, "A party")
    with blaming(path):
        sheets = sheets_in(path, lambda cell: meaning(cell, rules) in ("name", *rules.statistics))
        tables = {name: found for name, rows in sheets.items() if (found := _table(rows, rules))}
        if not any(cell for rows in sheets.values() for row in rows for cell in row):
            raise SpacerError("the file is empty.")
        if not tables:
            raise SpacerError(
                "there is no header with a 'name' column, or no column is a statistic. Those of these "
                f"rules are {listed(rules.statistics)}."
            )
        if len(tables) > 1:
            raise SpacerError(f"the sheets {listed(map(repr, tables))} each hold a party. Hide all but one.")
        ((header, *lines),) = tables.values()
        return _party(header.cells, lines, rules, tracks)


def unused_words(passed_over: list[str]) -> str:
    return f"Not used from the party's file: {listed(passed_over)}."


def _table(rows: Rows, rules: Rules) -> list[_Line]:
    """The header and the lines after it, turned round if the characters stand in columns."""
    columns = [list(each) for each in zip_longest(*rows, fillvalue="")]
    for kind, lines in (("row", rows), ("column", columns)):
        for number, own in enumerate(lines):
            for cells in (_with_headings_above(lines, number), own):
                if (start := _start_of_header(cells, lines, number, rules)) is not None:
                    require_own_columns(lines[number - 1][start:] if number else [], cells[start:], rules)
                    return [
                        _Line(f"{kind} {place + 1}", line[start:], not any(lines[place - 1]))
                        for place, line in enumerate([cells, *lines[number + 1 :]], number)
                        if any(line[start:])
                    ]
    return []


def _with_headings_above(lines: Rows, number: int) -> list[str]:
    """In a header of two lines, "Stats" stands over STR and REF, and "Name" over a blank."""
    cells, below = list(lines[number]), range(number + 1, len(lines))
    for place, upper in enumerate(lines[number - 1] if number else ()):
        if (
            upper
            and not any(cells[place : place + 1])
            and any(any(lines[n][place : place + 1]) for n in below)
        ):
            cells += [""] * (place + 1 - len(cells))
            cells[place] = upper
    return cells


def _start_of_header(cells: list[str], lines: Rows, number: int, rules: Rules) -> int | None:
    """Where the table starts in this line, if it is a header. A margin or a title may come before."""
    meanings = [meaning(cell, rules) for cell in cells]
    if not set(meanings) & rules.statistics.keys():
        return None
    first = next(place for place, each in enumerate(meanings) if each)
    filled = {place for line in lines[number + 1 :] for place, cell in enumerate(line[:first]) if cell}
    if "name" in meanings:
        return min(filled, default=first)
    if any(meaning(cell, rules) == "name" for line in lines[number + 1 : number + 2] for cell in line):
        return None  # the header goes on in the next line
    # The names may have a blank heading, unless another column could be the names too.
    if first - 1 not in filled or not is_a_corner(cells[first - 1]):
        return None
    words = (cell for line in lines[number + 1 :] if any(line[first:]) for cell in line[: first - 1])
    return None if any(re.search(r"[^\W\d]", cell) for cell in words) else first - 1


def _party(header: list[str], lines: list[_Line], rules: Rules, tracks: Collection[str]) -> Party:
    for line in lines:
        if any(line.cells[len(header) :]):
            raise SpacerError(
                f"the rows do not line up with the header: {line.where} has more cells than it."
            )
    lines = [
        line._replace(cells=(line.cells + [""] * len(header))[: len(header)])
        for line in lines
        if line.cells != header
    ]
    notes = []
    while lines[1:] and _is_a_note(lines[-1]):
        notes.append(lines.pop())
    columns = columns_of(header, [line.cells for line in lines], rules, tracks)
    others = {place: heading for place, heading in enumerate(header) if place not in columns.values()}
    members: dict[str, Character] = {}
    faults, used = [], set()
    for line in lines:
        try:
            cells = {key: line.cells[place] for key, place in columns.items()}
            if _is_a_summary(cells, list(members.values())):
                notes.append(line)
                continue
            states = {
                place: conditions_under(heading, line.cells[place], rules)
                for place, heading in others.items()
            }
            used |= {place for place, found in states.items() if found}
            member = _character(cells, [name for found in states.values() for name in found], rules)
            member = member.in_party(
                {inputs.plain_name(each): line.cells[place] for place, each in others.items()}
            )
            if members.setdefault(inputs.plain_name(member.name), member) is not member:
                raise SpacerError(f"the name {member.name!r} appears twice.")
        except SpacerError as error:
            faults.append(f"{line.where}: {error}")
    if faults or not members:
        more = [f"... and {len(faults) - MOST_FAULTS} more."] * (len(faults) > MOST_FAULTS)
        raise SpacerError(
            "\n  ".join(faults[:MOST_FAULTS] + more) or "there is a header but no character under it."
        )
    _require_scores(list(members.values()), rules)
    unused = [
        each
        for place, each in others.items()
        if each and place not in used and not is_about_conditions(each, rules)
    ]
    return Party(tuple(members.values()), [*map(repr, unused), *(line.where for line in notes)])


def _is_a_note(line: _Line) -> bool:
    """One cell of words under the table. A lone name may be a character whose scores were forgotten."""
    text, *more = set(filter(None, line.cells))
    is_marked = re.match(r"[#*]|.*:", text) or (line.follows_a_gap and " " in text)
    return not more and bool(is_marked)


def _is_a_summary(cells: dict[str, str], members: list[Character]) -> bool:
    name = cells["name"]
    words = set(re.split(r"[\W_]+", name.lower())) - FILLERS
    if not members or not re.search(r"\w", name) or len(words) > 1 or not words <= set(SUMMARIES):
        return False
    given = {key: cells[key].replace(",", ".") for key in members[0].scores if cells.get(key)}
    agrees = all(map(inputs.looks_like_number, given.values())) and any(
        all(
            abs(inputs.real(cell, key) - SUMMARIES[word]([each.scores.get(key, 0) for each in members]))
            <= 0.5
            for key, cell in given.items()
        )
        for word in words or SUMMARIES
    )
    if words <= ALSO_NAMES:
        # Max may be a character, and one score or one other character agrees too easily.
        if agrees and members[1:] and (len(given) > 1 or not words):
            raise SpacerError(
                f"{name!r} may be a character, or a summary of the rows above. Remove or rename it."
            )
        return False
    if not agrees:
        raise SpacerError(
            f"{name!r} looks like a summary, but is not that of the rows above. Remove or rename it."
        )
    return True


def _character(cells: dict[str, str], states: list[str], rules: Rules) -> Character:
    if not (name := cells.pop("name")):
        raise SpacerError("the name is blank.")
    conditions = [
        inputs.named(word, rules.conditions, "condition") for word in words_in(cells.pop("conditions", ""))
    ]
    numbers = {}
    for key, cell in cells.items():
        if not cell and key in rules.statistics:
            raise SpacerError(f"{name}'s {key} is blank. Give every score.")
        if key == "size" and cell.isalpha():
            raise SpacerError(f"{name}'s size is {shown(cell)}, but size is a number here, such as 0 or 1.")
        _require_no_modifier(cell, key, f"{name}'s {key}", rules)
        if key in rules.statistics or cell.strip("-–—"):
            numbers[key] = _number(cell, f"{name}'s {key}", rules if key in rules.statistics else None)
    character = Character(name, conditions=[*conditions, *states], **numbers)
    scores: dict[str, Any] = {key: numbers[key] for key in numbers if key in rules.check_names}
    Character(name, **scores).sheet(rules)
    return character


def _require_no_modifier(cell: str, key: str, what: str, rules: Rules) -> None:
    """A number with a + is how a sheet prints what is added to the roll."""
    if not cell.startswith("+"):
        return
    if key in rules.statistics and rules.scores[0] > 0 and re.fullmatch(r"\+\d", cell):
        raise SpacerError(f"{what} is {cell}, which looks like a modifier. Give the score.")
    if key in rules.skills and rules.sheets_print_totals:
        raise SpacerError(
            f"{what} is {cell}, which may include the statistic's modifier. Give the level alone, with no +."
        )


def _require_scores(members: list[Character], rules: Rules) -> None:
    """A workbook keeps +4 as 4, so modifiers can only be told by how low they all are."""
    scores = [each for who in members for key, each in who.scores.items() if key in rules.statistics]
    is_flat = not any(each.terms for each in rules.modifiers.values())
    if is_flat and rules.scores[0] > 0 and scores[2:] and max(scores) <= rules.starting_score // 2:
        raise SpacerError(f"no score is above {max(scores)}, so they look like modifiers. Give the scores.")


def _number(cell: str, what: str, rules: Rules | None) -> int:
    """Given the rules, it is a score, which may have its modifier after it: "14 (+d6)"."""
    if rules and (parts := re.fullmatch(r"(.+?)\s*\((.*)\)", cell)):
        score, text = _number(parts[1], what, None), parts[2].strip().translate(inputs.MINUS_SIGNS)
        with suppress(SpacerError, KeyError):
            given, due = parse("0" if text in ("", "-", "none") else text), rules.modifier_by_score[score]
            # A house rule may have changed the table since, but a bare number could be a raised score.
            is_like = given.terms or (
                text[:1] in "+-" and not any(each.terms for each in rules.modifiers.values())
            )
            if given == due or is_like:
                return score
        raise SpacerError(
            f"{what} is {shown(cell)}, and the bracket is not that score's modifier. Give one number."
        )
    # A spreadsheet with decimal commas writes 14 as 14,0.
    return inputs.whole(re.sub(",00?$", "", cell), what)
