"""A skill's level from a sheet, which may print the level, the total, or a tick."""

from typing import NamedTuple

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..base.words import listed
from ..chance.convolution import mean_of
from ..chance.dice import NO_DICE, Dice
from .characters import Character
from .headings import Kind, is_proficiency_bonus, kind_stated, prints_totals
from .rule_set import Rules
from .spreadsheets import Rows, is_blank, number_in
from .statuses import is_ticked, is_unticked


class SkillColumn(NamedTuple):
    """`kind` is None where neither the heading nor the rules say what it holds."""

    place: int
    skill: str
    heading: str
    kind: Kind | None


class _Cell(NamedTuple):
    column: SkillColumn
    text: str

    @property
    def is_a_number(self) -> bool:
        return self.column.kind != Kind.TICK and _has_digits(self.text)

    @property
    def is_empty(self) -> bool:
        """Whether it is blank, or only says that the character lacks the skill."""
        if self.is_a_number:
            return False
        says_no = is_unticked(self.text) or self.text.lower() in ("u", "untrained")
        return says_no or is_blank(self.text)

    @property
    def kinds(self) -> list[Kind]:
        """What the number may be."""
        if self.column.kind:
            return [self.column.kind]
        if _is_signed(self.text):
            return [Kind.TOTAL]
        return [Kind.TOTAL, Kind.LEVEL]


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_signed(text: str) -> bool:
    return text.translate(inputs.MINUS_SIGNS).startswith(("+", "-"))


def skill_columns(
    header: list[str], rows: Rows, meanings: dict[int, str], rules: Rules
) -> list[SkillColumn]:
    """The columns that give skills, and what each holds."""
    columns = []
    for place, name in meanings.items():
        if name in rules.skills:
            cells = [row[place] for row in rows]
            kind = _kind(header[place], name, cells, rules)
            columns.append(SkillColumn(place, name, header[place], kind))

    has_levels = "level" in meanings.values()
    if has_levels or _may_have_ticks(columns, header, rows):
        # A rank's bonus may or may not have had the character's level added to it.
        proficiency = Kind.TICK
    else:
        proficiency = Kind.LEVEL
    return [
        column._replace(kind=proficiency) if column.kind == Kind.PROFICIENCY else column
        for column in columns
    ]


def _kind(heading: str, skill: str, cells: list[str], rules: Rules) -> Kind | None:
    """The heading has the first word, then the signs, then the rules."""
    if stated := kind_stated(heading, skill):
        return stated
    if not prints_totals(rules):
        return Kind.LEVEL
    if rules.unsigned_skills == "totals":
        return Kind.TOTAL
    numbers = [cell for cell in cells if _has_digits(cell)]
    if rules.unsigned_skills != "levels" or all(map(_is_signed, numbers)):
        return None
    if any(map(_is_signed, numbers)):
        raise SpacerError(
            f"under {heading!r}, the numbers with a sign would be totals, and the "
            f"others levels. Head the column '{skill} total' or '{skill} level'."
        )
    return Kind.LEVEL


def _may_have_ticks(columns: list[SkillColumn], header: list[str], rows: Rows) -> bool:
    """Whether proficiencies may be 1 for a tick, and 2 for twice the usual bonus."""
    cells: set[str] = set()
    for column in columns:
        if column.kind == Kind.TICK:
            return True
        if column.kind == Kind.PROFICIENCY:
            cells.update(row[column.place] for row in rows)
    if any(map(is_ticked, cells)):
        return True
    return "2" in cells and any(map(is_proficiency_bonus, header))


def with_skills(
    character: Character, row: list[str], columns: list[SkillColumn], rules: Rules
) -> Character:
    """The character with the levels that their row gives."""
    cells: dict[str, list[_Cell]] = {}
    for column in columns:
        cell = _Cell(column, row[column.place])
        if not cell.is_empty:
            cells.setdefault(column.skill, []).append(cell)

    scores = {
        name: score
        for name, score in character.scores.items()
        if name in rules.statistics
    }
    sheet = Character(character.name).changed(**scores).sheet(rules)
    # One skill may be rolled as part of another, whose total then holds its level.
    for skill in sorted(cells, key=lambda each: len(rules.parts_of(each))):
        sheet[skill] = 0
        rest = _added(skill, sheet, character.size, rules)
        sheet[skill] = _level(character, cells[skill], rest, rules)
    levels = {inputs.plain_name(skill): sheet[skill] for skill in cells}
    return character.changed(**levels)


def _added(check: str, sheet: dict[str, int], size: int, rules: Rules) -> Dice:
    """All that a check adds to the base die."""
    rule = rules.checks.get(check)
    if rule is None:
        # A score below the table, with which nobody can act, adds nothing.
        return rules.modifier_by_score.get(sheet[check], NO_DICE)
    parts = [_added(name, sheet, size, rules) for name in rule.rolls]
    if rule.use == "best":
        parts = [max(parts, key=mean_of)]
    flat = sheet.get(check, 0)
    if rule.adds_size:
        flat += size
    total = Dice(flat=flat)
    for part in parts:
        total = total.plus(part)
    return total


def _level(character: Character, cells: list[_Cell], rest: Dice, rules: Rules) -> int:
    """The one level that all of a skill's cells can mean.

    `rest` is what the check adds besides the level.
    """
    skill = cells[0].column.skill
    what = f"{character.name}'s {skill}"
    # A tick or a word such as "trained" adds nothing to a number in another column.
    numbers = [cell for cell in cells if cell.is_a_number]
    if not numbers:
        raise SpacerError(
            f"{what} is {shown(cells[0].text)} under {cells[0].column.heading!r}, "
            "which may be only a tick or a rank. Write the whole proficiency bonus "
            "(with the character's level, if the game adds that), and head the "
            f"column '{skill} level'. If the column is not for that skill, rename it."
        )

    readings = [_readings(cell, what, rest) for cell in numbers]
    levels = set.intersection(*readings)
    if not levels:
        stated = [f"{cell.text} under {cell.column.heading!r}" for cell in numbers]
        raise SpacerError(
            f"{what} is {listed(stated)}, which do not agree. "
            "Correct one, or remove its column."
        )
    if len(levels) > 1:
        raise SpacerError(
            f"a number with no sign under {numbers[0].column.heading!r} may be the "
            "total that is added to the roll, or the level without the statistic's "
            f"modifier. Head the column '{skill} total' or '{skill} level'. Or, for "
            'all such columns, put unsigned_skills = "totals" or unsigned_skills = '
            '"levels" at the top of the rules file (with the command, as in '
            "--set unsigned_skills=totals)."
        )

    (level,) = levels
    most = rules.skills[skill]
    if not 0 <= level <= most and numbers[0].kinds == [Kind.TOTAL]:
        raise SpacerError(_why_no_such_total(character, skill, level, rest, rules))
    return inputs.whole(level, f"{character.name}'s level in {skill}", 0, most)


def _readings(cell: _Cell, what: str, rest: Dice) -> set[int]:
    """The levels that a number can mean."""
    number = number_in(cell.text, what)
    if Kind.TOTAL in cell.kinds and rest.terms:
        raise SpacerError(
            f"{what} cannot be a total, since the check adds {rest}. "
            f"Give the level, and head the column '{cell.column.skill} level'."
        )
    level_if = {Kind.LEVEL: number, Kind.TOTAL: number - rest.flat}
    return {level_if[kind] for kind in cell.kinds}


def _why_no_such_total(
    character: Character, skill: str, level: int, rest: Dice, rules: Rules
) -> str:
    most = rules.skills[skill]
    rolled = [name for name in rules.parts_of(skill) if name in rules.statistics]
    missing = [
        name for name in rolled if inputs.plain_name(name) not in character.scores
    ]
    cure = "Correct the total or the score"
    if missing:
        cure = f"Add a column for {listed(missing)}"
    if level > most:
        cure += f", or set checks.{skill}.skill_levels = {level} in the rules"
    elif not missing:
        cure += ". A penalty goes in the bonus of a question or a step"
    return (
        f"{character.name}'s {skill} is a total of {level + rest.flat:+}. "
        f"Less the {rest.flat:+} from {listed(rolled)}, that is a level of {level}, "
        f"and a level is from 0 to {most}. {cure}."
    )
