"""Which columns of a table are read, and which may safely be passed over."""

import re
from collections.abc import Collection

from ..base import inputs
from ..base.errors import SpacerError, hint, slip_for
from ..base.words import listed
from .headings import (
    FOR_TICK,
    FOR_TOTAL,
    OTHER_COLUMNS,
    SHORTEST_ABBREVIATION,
    abbreviates,
    meaning,
    plain_heading,
    prints_totals,
    words_of,
)
from .rule_set import Rules
from .spreadsheets import Rows, has_letters, is_blank
from .statuses import is_about_conditions, is_ticked
from .vocabulary import Vocabulary

# Whatever these hold, it is no statistic that the sheet has left out.
IDLE = {
    *("notes", "note", "player", "comments", "comment", "description", "id", "#"),
    *("hp", "hit_points", "max_hp", "ac", "xp", "age", "gold", "credits", "total"),
}
COUNTS = {"one", "two", "three", "four", "five", "six", "once", "twice"}
# A shorter word turns up inside another by chance, as "age" does in "page".
SHORTEST_STEM = 5


def columns_of(header: list[str], rows: Rows, vocabulary: Vocabulary) -> dict[int, str]:
    """What each column that we use means, by its place.

    A skill may have several columns, such as a level and a total.
    """
    rules = vocabulary.rules
    meanings = meanings_of(header, vocabulary)
    # Such a sheet is not expected to give every score, so it has more that is idle.
    is_loose = vocabulary.is_bestiary or not set(meanings) & set(rules.statistics)
    cells_by_place = [[row[place] for row in rows] for place in range(len(header))]
    columns: dict[int, str] = {}
    first_places: dict[str, int] = {}
    for place, name in enumerate(meanings):
        cells = cells_by_place[place]
        if not name or (name == "size" and _is_idle_size(cells, rules)):
            continue
        if is_loose and name in rules.skills and _holds_only_words(cells):
            continue  # as "Scimitar" under "Attack"
        if name in first_places and name not in rules.skills:
            earlier = header[first_places[name]]
            raise SpacerError(
                f"the columns {earlier!r} and {header[place]!r} both mean {name}."
            )
        first_places.setdefault(name, place)
        columns[place] = name
    _require_one_column_of_names(header, rows, meanings, vocabulary)

    for place, heading in enumerate(header):
        cells = cells_by_place[place]
        if is_about_conditions(heading, rules):
            continue
        if _may_hold_values(cells):
            _require_not_the_scenes(heading, first_places, vocabulary)
        if meanings[place]:
            continue
        if is_loose:
            _require_loosely_idle(heading, place, cells, first_places, vocabulary)
        else:
            _require_idle(heading, place, cells, first_places, rules)
    if not first_places.keys() & vocabulary.essentials:
        raise SpacerError(f"no column is a statistic. {hint('', rules.statistics)}")
    return columns


def meanings_of(header: list[str], vocabulary: Vocabulary) -> list[str | None]:
    """What each heading means. Only the likeliest heading for names means "name"."""
    typed = list(map(plain_heading, header))
    for_name = _likeliest_for_name(typed, vocabulary)
    meanings = []
    for heading, plain in zip(header, typed, strict=True):
        name = vocabulary.meaning(heading)
        if name == "name" and for_name and not for_name.fullmatch(plain):
            name = None
        meanings.append(name)
    if "name" not in meanings:
        meanings[0] = "name"
    return meanings


def _likeliest_for_name(
    headings: list[str], vocabulary: Vocabulary
) -> re.Pattern[str] | None:
    for pattern in vocabulary.for_name:
        if any(map(pattern.fullmatch, headings)):
            return pattern
    return None


def unused_columns(header: list[str], used: Collection[int]) -> list[str]:
    return [
        repr(heading)
        for place, heading in enumerate(header)
        if heading and place not in used
    ]


def require_no_row_numbers(
    header: list[str], rows: Rows, vocabulary: Vocabulary
) -> None:
    for place, heading in enumerate(header):
        cells = [row[place] for row in rows]
        if plain_heading(heading) == "ref" and _are_row_numbers(cells):
            name = vocabulary.meaning(heading) or "a statistic"
            raise SpacerError(
                f"the column {heading!r} looks like row numbers, not {name}. "
                "Remove it, or spell the heading in full."
            )


def _are_row_numbers(cells: list[str]) -> bool:
    if len(cells) < 2:
        return False
    from_zero = [str(number) for number in range(len(cells))]
    from_one = [str(number + 1) for number in range(len(cells))]
    return cells in (from_zero, from_one)


def _is_idle_size(cells: list[str], rules: Rules) -> bool:
    """A size such as "Medium" does no harm under rules that never read size."""
    if rules.reads_size:
        return False
    return not all(inputs.looks_like_number(cell) for cell in cells if cell)


def _require_one_column_of_names(
    header: list[str], rows: Rows, meanings: list[str | None], vocabulary: Vocabulary
) -> None:
    """A "Name" that comes after the statistics may be that of a weapon."""
    place = meanings.index("name")
    is_late = any(name in vocabulary.essentials for name in meanings[:place])
    if is_late and not header[0] and any(has_letters(row[0]) for row in rows):
        raise SpacerError(
            "the names may be those with no heading, or those under "
            f"{header[place]!r}. Rename one."
        )


def _require_not_the_scenes(
    heading: str, found: Collection[str], vocabulary: Vocabulary
) -> None:
    """A column "Hit points" or "Max HP" is most likely the scene's hp."""
    rules = vocabulary.rules
    name = vocabulary.meaning(heading)
    if name and name not in rules.skills:
        return
    # "Int mod" is not short for Init.
    words = [
        word
        for word in words_of(heading)
        if vocabulary.meaning(word) not in rules.statistics
    ]
    likely = []
    possible = []
    for own, spellings in vocabulary.spellings.items():
        if own in found:
            continue
        is_near = slip_for(plain_heading(heading), map(plain_heading, spellings))
        if is_near or (not name and any(_echoes(words, each) for each in spellings)):
            likely.append(own)
        elif any(_echoes(words_of(each), heading) for each in spellings):
            possible.append(own)  # "Attack" is as well short for "Attack Bonus"
    if likely:
        raise _looks_like(heading, likely + possible)

    rest = vocabulary.meaning(" ".join(word for word in words if word not in FOR_TOTAL))
    if rest and rest in found and vocabulary.own.is_dice(rest):
        raise SpacerError(
            f"the column {heading!r} may be a part of {rest}. Give the whole roll in "
            "one column, as in 1d8 + 3, and remove the other."
        )


def _echoes(words: list[str], spelling: str) -> bool:
    """Whether a heading's words have all of this spelling, in some form."""
    initials = "".join(word[0] for word in words)
    for part in words_of(spelling) or [spelling]:
        is_in_initials = len(part) > 1 and part in initials
        if not is_in_initials and not any(_are_alike(word, part) for word in words):
            return False
    return True


def _are_alike(word: str, part: str) -> bool:
    """As "atk" and "multiattack" are to "attacks", or "maximum" is to "max"."""
    if min(len(word), len(part)) < SHORTEST_ABBREVIATION:
        return word == part
    stem = part.removesuffix("s")
    if word.startswith(part) or (len(stem) >= SHORTEST_STEM and stem in word):
        return True
    return word[0] == part[0] and _has_in_order(part, letters=word)


def _has_in_order(text: str, letters: str) -> bool:
    """Whether the letters all come in the text, in their order, with any between."""
    place = 0
    for letter in letters:
        found = text.find(letter, place)
        if found < 0:
            return False
        place = found + 1
    return True


def _looks_like(heading: str, names: list[str]) -> SpacerError:
    return SpacerError(
        f"the column {heading!r} looks like {listed(map(repr, names), 'or')}. "
        "Spell it so, or give it another heading."
    )


def _require_loosely_idle(
    heading: str,
    place: int,
    cells: list[str],
    first_places: dict[str, int],
    vocabulary: Vocabulary,
) -> None:
    """Any column is passed over, unless it is misspelt or cannot be named as unused."""
    if not heading and place > first_places["name"] and _holds_numbers(cells):
        raise SpacerError(
            f"column {place + 1} holds numbers but has no heading. "
            "Give it one, or remove it."
        )
    ours = []
    if any(cells) and not vocabulary.is_bestiary:
        ours.append("conditions")
    if _may_hold_values(cells) and not FOR_TOTAL & set(words_of(heading)):
        ours += ["level", *vocabulary.rules.statistics, *vocabulary.rules.skills]
    missing = [name for name in ours if name not in first_places]
    near = slip_for(plain_heading(heading), missing)
    if near:
        raise _looks_like(heading, [near])


def _require_idle(
    heading: str, place: int, cells: list[str], found: Collection[str], rules: Rules
) -> None:
    """A column is passed over only if it cannot be one of ours by another name.

    `found` has the meanings that some other column already gives.
    """
    typed = plain_heading(heading)
    column = f"the column {heading!r}"
    if not heading:
        column = f"column {place + 1}, which has no heading,"
    ours = [*OTHER_COLUMNS, *rules.statistics, *rules.skills]
    missing = [name for name in ours if name not in found]

    numbers_the_rows = place == 0 and _are_row_numbers(cells)
    if not numbers_the_rows and not _says_nothing_new(heading, found, rules):
        for name in missing:
            _require_unrelated(column, typed, cells, name, rules)
        statistics = [name for name in rules.statistics if name not in found]
        if statistics and _holds_numbers(cells):
            raise SpacerError(
                f"{column} holds numbers but is not a statistic, and some statistics "
                "have no column. Rename or remove it, or give the rule set that has "
                f"it. {hint(heading, statistics)}"
            )

    near = slip_for(typed, missing)
    if near and any(cells):
        raise _looks_like(heading, [near])


def _says_nothing_new(heading: str, found: Collection[str], rules: Rules) -> bool:
    typed = plain_heading(heading)
    if typed in IDLE or "passive" in words_of(heading):
        return True
    # A modifier that stands beside its own score.
    words = re.split(r"[\W_]+", typed)
    if words[-1] not in ("mod", "modifier", "die"):
        return False
    return len(words) == 1 or meaning(words[0], rules) in found


def _require_unrelated(
    column: str, typed: str, cells: list[str], name: str, rules: Rules
) -> None:
    """Refuse a column such as "Perception DC" or "Per", where `name` has none."""
    is_skill = name in rules.skills
    words = re.sub(r"[\W_]+", "_", typed)
    if f"_{name}_" in f"_{words}_":
        has_ticks = is_skill and any(map(is_ticked, cells))
        if has_ticks or _holds_numbers(cells):
            raise SpacerError(
                f"{column} has to do with {name!r}, but may hold something else. "
                f"Add a column {_how_to_give(name, rules)}, or head this one without "
                "that name."
            )
    if is_skill and abbreviates(typed, name) and _holds_numbers(cells):
        raise SpacerError(
            f"{column} may be short for {name!r}, or for something else. "
            "Spell it in full."
        )


def _how_to_give(name: str, rules: Rules) -> str:
    if name in rules.skills and prints_totals(rules):
        return f"'{name} total', with all that is added to the roll"
    return f"{name!r}, with the character's own {name}"


def _may_hold_values(cells: list[str]) -> bool:
    """Whether any cell has a number, in digits or in words, or is a tick."""
    return any(
        re.search(r"\d", cell)
        or is_ticked(cell)
        or (COUNTS | FOR_TICK) & set(words_of(cell))
        for cell in cells
    )


def _holds_only_words(cells: list[str]) -> bool:
    return not all(map(is_blank, cells)) and not _may_hold_values(cells)


def _holds_numbers(cells: list[str]) -> bool:
    """Whether any cell is a number, or all start with one, as "14 (+d6)" does."""
    filled = [cell for cell in cells if cell]
    if filled and all(re.match(r"\W*\d", cell) for cell in filled):
        return True
    return any(re.fullmatch(r"\W*\d[\d\W]*", cell) for cell in filled)
