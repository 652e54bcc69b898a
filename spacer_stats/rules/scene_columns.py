"""A scene's own columns in a sheet, and their cells as a stat block has them."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..base.files import blaming
from ..base.words import listed
from ..chance import formulas
from ..chance.notation import DAMAGE_TYPES
from .characters import Character
from .headings import plain_heading
from .spreadsheets import is_blank, require_a_value

# Other words may change the number, as in "2 claws and a bite" or "5 per level".
STATED_NUMBER = re.compile(
    r"(?P<sign>[+-]?) ?(?P<digits>[0-9]+)(?:[.,]00?)?"
    r"(?: ?(?:to hit|hit points|hp|ac|feet|ft))?"
    r"(?: ?\((?P<bracket>.*)\))?\.?",
    re.IGNORECASE,
)
# A formula would work these out, but a sheet means something else by them.
NOT_ARITHMETIC = re.compile(
    r"^[0-9]+ ?(?:[-/]|or|and) ?[0-9]+\b"  # a range or a choice: 2-7
    r"|/ ?(?:[0-9]+ ?\()?[0-9]*d[0-9]"  # a choice: 1d8/1d10
    r"|/ ?(?:1[5-9]|20)\b"  # the naturals that are critical: 1d8/19-20
    r"|×",  # several attacks, or what a critical does: 1d8 ×2
    re.IGNORECASE,
)


class SceneColumns(NamedTuple):
    """A scene's own names, as its file spells them.

    `headings` has the other headings that a sheet may use for such a name.
    """

    tracks: Collection[str] = ()
    dice: Collection[str] = ()
    headings: Mapping[str, Sequence[str]] = {}

    @property
    def spellings(self) -> dict[str, list[str]]:
        """Every heading of each track and dice, by its plain name."""
        names = [*self.tracks, *self.dice]
        spellings = {inputs.plain_name(name): [name] for name in names}
        for name, others in self.headings.items():
            if inputs.plain_name(name) in spellings:
                spellings[inputs.plain_name(name)] += others
        return spellings

    def is_dice(self, name: str) -> bool:
        return inputs.plain_name(name) in map(inputs.plain_name, self.dice)


NO_SCENE = SceneColumns()


@lru_cache(maxsize=1024)
def _letters(heading: str) -> str:
    """The same for "Hit Points" and "HitPoints", or for "HP" and "H.P."."""
    return plain_heading(heading).replace("_", "").replace(".", "")


class SceneHeadings:
    """Finds the track or dice that a heading names."""

    def __init__(self, columns: SceneColumns) -> None:
        self.names_by_letters: dict[str, set[str]] = {}
        for name, spellings in columns.spellings.items():
            for letters in filter(None, map(_letters, spellings)):
                self.names_by_letters.setdefault(letters, set()).add(name)

    def may_be(self, heading: str, name: str) -> bool:
        return name in self.names_by_letters.get(_letters(heading), ())

    def name_of(self, heading: str) -> str | None:
        """Its plain name. A name comes before another's heading."""
        names = self.names_by_letters.get(_letters(heading), set())
        if len(names) <= 1:
            return next(iter(names), None)
        if plain_heading(heading) in names:
            return plain_heading(heading)
        raise SpacerError(
            f"the column {heading!r} may mean {listed(sorted(names), 'or')}. "
            "In [headings], give it to just one."
        )


def stated(character: Character, name: str, columns: SceneColumns) -> int | str | None:
    """What a character gives for a track, as a number, or for dice, as a formula."""
    plain = inputs.plain_name(name)
    what = f"{character.name}'s {name}"
    if plain in character.scores:
        score = character.scores[plain]
        return str(score) if columns.is_dice(name) else score

    headings = SceneHeadings(columns)
    found = [each for each in character.other_cells if headings.name_of(each) == plain]
    if len(found) > 1:
        both = listed(repr(each.rstrip("_")) for each in found)
        raise SpacerError(f"{what} has the columns {both}. Remove all but one.")
    if not found and not columns.is_dice(name):
        # A lone "Max HP" is read as max_hp, and is a heading of hp too.
        cells = {**character.other_cells, **character.scores}
        lent = [cells[each] for each in cells if headings.may_be(each, plain)]
        return track_number(lent[0], what) if len(lent) == 1 else None
    if not found:
        return None
    cell = character.other_cells[found[0]]
    if is_blank(cell):
        return None
    require_a_value(cell, what)
    if columns.is_dice(name):
        return dice_text(cell, what)
    return track_number(cell, what)


def _tidied(text: str) -> str:
    return " ".join(text.translate(inputs.MINUS_SIGNS).split())


def track_number(value: object, what: str) -> int:
    """From a whole number, or from text such as "+5 to hit" or "22 (4d8 + 4)"."""
    if not isinstance(value, str):
        return inputs.whole(value, what)
    parts = STATED_NUMBER.fullmatch(_tidied(value))
    if not parts:
        raise SpacerError(f"{what} must be one whole number, not {shown(value)}.")
    number = inputs.whole(parts["sign"] + parts["digits"], what)
    bracket = parts["bracket"] or ""
    # A stat block gives a bonus with its passive score, as in "+2 (12)".
    is_passive_score = parts["sign"] and bracket == str(number + 10)
    if not is_passive_score and not _only_explains(bracket, number):
        raise SpacerError(
            f"{what} is {shown(value)}, and the bracket may give another number. "
            "Give just one."
        )
    return number


def _only_explains(bracket: str, number: int) -> bool:
    """Whether it is only words, or dice that can come to the number."""
    if not re.search(r"[\d+]", bracket):
        return True
    try:
        dice = formulas.parse(bracket)
    except SpacerError:
        return False
    lowest, highest = dice.unexploded_bounds
    return bool(dice.terms) and lowest <= number <= highest


def dice_text(cell: str, what: str) -> str:
    """A formula from text such as "Hit: 7 (1d8 + 3) slashing plus 3 (1d6) fire."."""
    text = _tidied(cell).removesuffix(".")
    text = re.sub(r"(?i)^hit ?: ?", "", text)
    text = re.sub(r"(?i),? plus ", " + ", text)
    text = re.sub(rf"(?i) ?\(({DAMAGE_TYPES})\)$", r" \1", text)
    text = re.sub(r"^([0-9]+)[.,]00?$", r"\1", text)
    if NOT_ARITHMETIC.search(text):
        raise SpacerError(
            f"{what} is {shown(cell)}, which may be a range, a choice or several "
            "rolls. Give one roll, such as 1d6 + 1."
        )
    with blaming(what):
        formulas.read(text)
    return text
