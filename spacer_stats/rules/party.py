"""A party from a spreadsheet: a character in each row, or in each column."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..base.files import PathLike, as_path, blaming
from ..base.words import listed
from ..chance.formulas import parse
from .characters import Character
from .columns import columns_of, require_no_row_numbers, unused_columns
from .layouts import SheetLine, SheetTable, party_table
from .loading import RulesLike, load_rules
from .rule_set import Rules
from .scene_columns import NO_SCENE, SceneColumns, dice_text, track_number
from .skills import SkillColumn, skill_columns, with_skills
from .spreadsheets import is_an_error, is_blank, number_in, require_a_value, sheets_in
from .statuses import (
    conditions_listed,
    conditions_under,
    is_a_status,
    is_about_conditions,
)
from .summaries import NamedScores, is_a_summary
from .vocabulary import Vocabulary

MOST_FAULTS = 30


class Party(NamedTuple):
    """`passed_over` names the columns and rows that were not used."""

    members: tuple[Character, ...]
    passed_over: list[str]


class Faults:
    """What is wrong with the rows, gathered so that one message can say it all."""

    def __init__(self) -> None:
        self.rows_by_fault: dict[str, list[str]] = {}

    def add(self, line: SheetLine, error: SpacerError) -> None:
        self.rows_by_fault.setdefault(str(error), []).append(line.where)

    def require_none(self) -> None:
        texts = [
            f"{', '.join(_first_few(rows))}: {fault}"
            for fault, rows in self.rows_by_fault.items()
        ]
        if texts:
            raise SpacerError("\n  ".join(_first_few(texts)))


def _first_few(texts: list[str]) -> list[str]:
    if len(texts) <= MOST_FAULTS:
        return texts
    return [*texts[:MOST_FAULTS], f"... and {len(texts) - MOST_FAULTS} more"]


def load_party(path: PathLike, rules: RulesLike = None) -> tuple[Character, ...]:
    """Read the characters in a spreadsheet.

    The sheet has a row, or a column, for each character, with their name and their
    scores. docs/reference/parties.md says which headings are read.

    Args:
        path: An .xlsx or .ods file, or text such as CSV.
        rules: The rule set whose statistics the sheet has, if not the default one.

    Returns:
        A tuple with a `Character` for each member, in the order of the sheet. A member
        is one person, known by name, and cannot take two parts in one check.

    Example:
        >>> import spacer_stats as ss
        >>> vex, *others = ss.load_party("reports/crew.csv")
        >>> vex.name, vex.strength
        ('Vex', 16)
    """
    return read_party(path, rules).members


def read_party(path: PathLike, rules: RulesLike, own: SceneColumns = NO_SCENE) -> Party:
    """A scene's `own` tracks are kept among the scores, its dice in `other_cells`."""
    vocabulary = Vocabulary(load_rules(rules), own, is_bestiary=False)
    path = as_path(path, "A party")
    with blaming(path):
        table = party_table(sheets_in(path, vocabulary.is_heading), vocabulary)
        return _party(table, vocabulary)


def unused_words(passed_over: list[str], sheet: str = "party") -> str:
    return f"Not used from the {sheet}'s file: {listed(passed_over)}."


def _party(table: SheetTable, vocabulary: Vocabulary) -> Party:
    rules = vocabulary.rules
    header = table.header
    rows = [line.cells for line in table.lines]
    require_no_row_numbers(header, rows, vocabulary)
    columns = columns_of(header, rows, vocabulary)
    lines = [line for line in table.lines if not _is_empty(line, columns)]
    used = {*columns, *_columns_of_conditions(header, lines, rules)}

    faults = Faults()
    people, summaries = _people_and_summaries(lines, columns, vocabulary, faults)
    skills = skill_columns(header, [line.cells for line in people], columns, rules)
    statuses = {place for place, heading in enumerate(header) if is_a_status(heading)}
    members: dict[str, Character] = {}
    for line in people:
        try:
            require_values(header, line.cells, used | statuses)
            conditions = _conditions(header, line.cells, columns, rules)
            member = character_in(
                header, line.cells, columns, skills, vocabulary, conditions
            )
            _require_more_than_a_name(member, line, columns)
            if inputs.plain_name(member.name) in members:
                raise SpacerError(f"the name {member.name!r} appears twice.")
            members[inputs.plain_name(member.name)] = member
        except SpacerError as error:
            faults.add(line, error)
    faults.require_none()
    if not members:
        raise SpacerError("there is a header but no character under it.")
    _require_no_modifiers(list(members.values()), rules)

    passed_over = unused_columns(header, used)
    passed_over += [line.where for line in table.notes + summaries]
    return Party(tuple(members.values()), passed_over)


def _is_empty(line: SheetLine, columns: dict[int, str]) -> bool:
    """A formula in an unused column may be filled down past the last character."""
    return all(
        is_an_error(cell) and place not in columns
        for place, cell in enumerate(line.cells)
        if cell
    )


def _people_and_summaries(
    lines: list[SheetLine],
    columns: dict[int, str],
    vocabulary: Vocabulary,
    faults: Faults,
) -> tuple[list[SheetLine], list[SheetLine]]:
    rules = vocabulary.rules
    telling = _telling_names(set(columns.values()), vocabulary)
    rows = [named_scores(line, columns, telling) for line in lines]
    people = []
    summaries = []
    for number, line in enumerate(lines):
        try:
            if is_a_summary(rows, number, rules):
                summaries.append(line)
            else:
                people.append(line)
        except SpacerError as error:
            faults.add(line, error)
    return people, summaries


def _telling_names(found: set[str], vocabulary: Vocabulary) -> set[str]:
    """The columns by which a summary is told: statistics, or else tracks, or dice."""
    statistics = found & set(vocabulary.rules.statistics)
    if statistics:
        return statistics
    own = found & set(vocabulary.spellings)
    tracks = {name for name in own if not vocabulary.own.is_dice(name)}
    return tracks or own


def named_scores(
    line: SheetLine, columns: dict[int, str], names: Collection[str]
) -> NamedScores:
    cells = {key: line.cells[place] for place, key in columns.items()}
    scores = {key: cell for key, cell in cells.items() if key in names}
    return NamedScores(cells["name"], scores)


def _columns_of_conditions(
    header: list[str], lines: list[SheetLine], rules: Rules
) -> set[int]:
    """Those that are named for conditions, or that give somebody one."""
    places = set()
    for place, heading in enumerate(header):
        if is_about_conditions(heading, rules):
            places.add(place)
        for cell in {line.cells[place] for line in lines}:
            # A faulty cell is reported with its row.
            with suppress(SpacerError):
                if conditions_under(heading, cell, rules):
                    places.add(place)
    return places


def _require_more_than_a_name(
    member: Character, line: SheetLine, columns: dict[int, str]
) -> None:
    """With no score to be missed, a label such as "Hirelings" would join the party."""
    if len(columns) > 2 and sum(map(bool, line.cells)) == 1:
        raise SpacerError(
            f"{member.name!r} has nothing but a name. Remove it or, if it is a "
            "character, write a dash in one of its cells."
        )


def require_values(header: list[str], cells: list[str], used: Collection[int]) -> None:
    for place in sorted(used):
        require_a_value(cells[place], f"the cell under {header[place]!r}")


def _conditions(
    header: list[str], cells: list[str], columns: dict[int, str], rules: Rules
) -> list[str]:
    conditions = []
    for place, heading in enumerate(header):
        if place not in columns:
            conditions += conditions_under(heading, cells[place], rules)
        elif columns[place] == "conditions":
            conditions += conditions_listed(cells[place], rules)
    return conditions


def character_in(
    header: list[str],
    cells: list[str],
    columns: dict[int, str],
    skills: list[SkillColumn],
    vocabulary: Vocabulary,
    conditions: Iterable[str] = (),
) -> Character:
    """The character, or the kind of foe, that one row gives."""
    rules = vocabulary.rules
    given = {
        key: cells[place]
        for place, key in columns.items()
        if key not in rules.skills and key != "conditions"
    }
    name = given.pop("name")
    if not name:
        raise SpacerError("the name is blank.")

    other_cells = _other_cells(header, cells, columns, vocabulary)
    dice_names = [key for key in given if vocabulary.own.is_dice(key)]
    for key in dice_names:
        cell = given.pop(key)
        if not is_blank(cell):
            other_cells[key] = dice_text(cell, f"{name}'s {key}")
    numbers = _numbers(name, given, vocabulary)
    character = Character(name, conditions=conditions, **numbers)
    return with_skills(character, cells, skills, rules).in_party(other_cells)


def _other_cells(
    header: list[str], cells: list[str], columns: dict[int, str], vocabulary: Vocabulary
) -> dict[str, str]:
    """For a scene that is not yet known, to which "Attack Bonus" may be no skill."""
    other_cells = {}
    for place, heading in enumerate(header):
        if columns.get(place) == "name" or columns.get(place) in vocabulary.essentials:
            continue
        key = inputs.plain_name(heading)
        while key in other_cells:
            key += "_"  # both are kept, so that neither is taken for the only one
        other_cells[key] = cells[place]
    return other_cells


def _numbers(
    name: str, cells: dict[str, str], vocabulary: Vocabulary
) -> dict[str, int]:
    """A character's scores, size, frames, level and tracks."""
    rules = vocabulary.rules
    numbers = {}
    for key, cell in cells.items():
        what = f"{name}'s {key}"
        if key in rules.statistics:
            numbers[key] = _score(cell, what, rules)
        elif key == "size" and cell.isalpha():
            raise SpacerError(
                f"{what} is {shown(cell)}, but size is a number here, such as 0 or 1."
            )
        elif not is_blank(cell):
            read = track_number if key in vocabulary.spellings else number_in
            numbers[key] = read(cell, what)
    return numbers


def _score(cell: str, what: str, rules: Rules) -> int:
    """A score may have its modifier after it: "14 (+d6)"."""
    if not cell:
        raise SpacerError(f"{what} is blank. Give every score.")
    if rules.scores[0] > 0 and re.fullmatch(r"\+\d", cell):
        raise SpacerError(
            f"{what} is {cell}, which looks like a modifier. Give the score."
        )
    parts = re.fullmatch(r"(?P<score>.+?)\s*\((?P<bracket>.*)\)", cell)
    if not parts:
        return number_in(cell, what)
    score = number_in(parts["score"], what)
    if not _may_be_modifier_of(score, parts["bracket"], rules):
        raise SpacerError(
            f"{what} is {shown(cell)}, and the bracket is not that score's modifier. "
            "Give one number."
        )
    return score


def _may_be_modifier_of(score: int, bracket: str, rules: Rules) -> bool:
    text = bracket.strip().translate(inputs.MINUS_SIGNS)
    try:
        given = parse("0" if text in ("", "-", "none") else text)
        due = rules.modifier_by_score[score]
    except (SpacerError, KeyError):
        return False
    # A house rule may have changed the table since, so any dice or sign will do.
    # A bare number could be a raised score.
    if given == due or given.terms:
        return True
    return text[:1] in "+-" and _has_flat_modifiers(rules)


def _has_flat_modifiers(rules: Rules) -> bool:
    return not any(modifier.terms for modifier in rules.modifiers.values())


def may_print_modifiers(rules: Rules) -> bool:
    """Whether a sheet could have small numbers, the modifiers, in place of scores."""
    return _has_flat_modifiers(rules) and rules.scores[0] > 0


def _require_no_modifiers(members: list[Character], rules: Rules) -> None:
    """A workbook keeps +4 as 4, so modifiers are told only by how low they all are."""
    if not may_print_modifiers(rules):
        return
    scores = []
    for member in members:
        for key, score in member.scores.items():
            if key in rules.statistics:
                scores.append(score)
    if len(scores) > 2 and max(scores) <= rules.starting_score // 2:
        raise SpacerError(
            f"no score is above {max(scores)}, so they look like modifiers. "
            "Give the scores."
        )
