"""What one heading of a party's sheet means."""

import re
from enum import Enum, auto

from ..base.inputs import plain_name
from .rule_set import Rules
from .statuses import is_about_conditions

OTHER_COLUMNS = ("name", "size", "conditions", "frames", "level")
# Headings for the names. Where a sheet has several, the earliest kind is the one.
FOR_NAME = (
    re.compile("name"),
    re.compile("(character|char|pc)_name|characters?|pc|names"),
    re.compile(
        "(party|crew|team)_members?(_names?)?"
        "|(member|hero|monster|creature|npc|full)_names?"
    ),
)
# The words of a heading that say what a skill's cells are.
FOR_TOTAL = {"total", "totals", "bonus", "bonuses", "modifier", "modifiers", "mod"}
FOR_LEVEL = {"level", "levels"}
FOR_PROFICIENCY = {"proficiency", "proficiencies", "prof"}
FOR_TICK = {"proficient", "trained", "expert", "expertise", "rank", "ranks"}
SHORTEST_ABBREVIATION = 3


class Kind(Enum):
    """What a skill's column holds."""

    TOTAL = auto()  # all that is added to the roll
    LEVEL = auto()  # that, less the statistic's modifier
    TICK = auto()  # a mark or a rank, which does not say how much is added
    PROFICIENCY = auto()  # a level or a tick: the rest of the sheet says which


def plain_heading(heading: str) -> str:
    return plain_name(heading.strip(' "*:.'))


def words_of(heading: str) -> list[str]:
    """In lower case, with "save" for each way to write a saving throw."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    text = " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
    return re.sub(r"(saving ?throws?|saves?|\bsv|\bst)\b", " save", text).split()


def meaning(heading: str, rules: Rules) -> str | None:
    """The statistic, skill or other column of ours that a heading names."""
    names = [*OTHER_COLUMNS, *rules.statistics, *rules.skills]
    known = {plain_name(name): name for name in names}
    typed = plain_heading(heading)
    if typed in known:
        return known[typed]
    if is_about_conditions(heading, rules):
        return None
    if any(pattern.fullmatch(typed) for pattern in FOR_NAME):
        return "name"
    return (
        _with_suffix(typed, rules)
        or _abbreviated(typed, known, rules)
        or _titled(typed, rules)
        or _skill_in(heading, rules)
    )


def _with_suffix(typed: str, rules: Rules) -> str | None:
    """As in "Strength Score", "Strength (STR)" or "Strength (Athletics)"."""
    parts = re.fullmatch(r"(?P<first>.+?)_?(?:_score|_stat|\((?P<bracket>.*)\))", typed)
    if not parts:
        return None
    first = meaning(parts["first"], rules)
    if not first:
        return None
    if parts["bracket"] in (None, "score"):
        return first
    inner = meaning(parts["bracket"], rules)
    if inner in rules.parts_of(first):
        return first
    if inner in rules.skills and first in rules.parts_of(inner):
        return inner
    return None


def _abbreviated(typed: str, known: dict[str, str], rules: Rules) -> str | None:
    if len(typed) < SHORTEST_ABBREVIATION:
        return None
    longer = [name for key, name in known.items() if key.startswith(typed)]
    # CON is a statistic in many games, so it is never short for conditions.
    if "conditions" in longer and not typed.startswith("cond"):
        longer.remove("conditions")
    # Nor is STR short for a skill.
    statistics = [name for name in longer if name in rules.statistics]
    if statistics:
        longer = statistics
    return longer[0] if len(longer) == 1 else None


def _titled(typed: str, rules: Rules) -> str | None:
    by_title = {
        plain_name(title): name for name, title in rules.statistics.items() if title
    }
    return by_title.get(typed)


def _skill_in(heading: str, rules: Rules) -> str | None:
    """The skill in a heading such as "Stealth bonus" or "Saving throw: DEX"."""
    markers = FOR_LEVEL | FOR_PROFICIENCY | FOR_TICK
    if prints_totals(rules):
        markers |= FOR_TOTAL
    words = [word for word in words_of(heading) if word not in markers]
    # A skill may be a save or a check without being called one.
    fewer = [word for word in words if word not in ("save", "check", "skill", "skills")]
    for tried in (words, fewer):
        if any(_is_short_for(tried, [name]) for name in rules.statistics):
            return None  # "Int bonus" is not short for intimidation.
        found = [name for name in rules.skills if _is_short_for(tried, words_of(name))]
        if len(found) == 1:
            return found[0]
    return None


def _is_short_for(words: list[str], name: list[str]) -> bool:
    """Whether these are the name's words in any order, in full or abbreviated."""
    if len(words) != len(name):
        return False
    return all(any(abbreviates(word, full) for word in words) for full in name)


def abbreviates(word: str, full: str) -> bool:
    if len(word) < SHORTEST_ABBREVIATION:
        return word == full
    return full.startswith(word)


def prints_totals(rules: Rules) -> bool:
    return bool(rules.sheets_print_totals) or rules.unsigned_skills == "totals"


def kind_stated(heading: str, skill: str = "") -> Kind | None:
    """What a heading says that its cells are, leaving aside the skill's own name."""
    words = set(words_of(heading)) - set(words_of(skill))
    if words & FOR_TICK:
        return Kind.TICK
    if words & FOR_PROFICIENCY:
        # A "proficiency bonus" is what the rules call a level.
        return Kind.LEVEL if words & FOR_TOTAL else Kind.PROFICIENCY
    if words & FOR_LEVEL:
        return Kind.LEVEL
    return Kind.TOTAL if words & FOR_TOTAL else None


def is_proficiency_bonus(heading: str) -> bool:
    """Whether a column holds the one bonus that every ticked skill gets."""
    words = set(words_of(heading)) - FOR_TOTAL
    return bool(words) and words <= {*FOR_PROFICIENCY, "pb"}
