"""Conditions as a spreadsheet keeps them: in a list, as a status, or as ticks."""

import re

from ..base.errors import SpacerError, hint, shown, slip_for
from ..base.inputs import plain_name
from .rule_set import Rules

STATUS_HEADINGS = ("status", "statuses", "state", "health")
TICKED = ("x", "✓", "✔", "☑", "✅", "y", "yes", "true", "1", "1.0", "1,0")
UNTICKED = ("", "_", "–", "☐", "n", "no", "false", "0", "0.0", "0,0")
# Whoever wrote one of these does not expect that character to be picked to lead.
OUT_OF_ACTION = {
    *("dead", "deceased", "died", "killed", "slain", "kia", "mia", "missing"),
    *("absent", "retired", "dying", "down", "downed", "out", "ko", "coma"),
    *("asleep", "unconscious", "incapacitated"),
}
# Or, with one of these, to roll as well as ever.
HINDERED = {
    *("blinded", "charmed", "clumsy", "confused", "dazed", "dazzled", "deafened"),
    *("drained", "encumbered", "enfeebled", "exhausted", "exhaustion", "fatigued"),
    *("frightened", "grabbed", "grappled", "immobilized", "paralysed", "paralyzed"),
    *("petrified", "poisoned", "prone", "restrained", "sickened", "slowed"),
    *("stunned", "stupefied"),
}
IN_ACTION = ("alive", "living", "active", "awake", "conscious", "present")
# Under these, a condition's name does not say that the character has it.
NOT_HAVING = r"immun|resist|inflict|cause|cure|ignor|vulnerab"


def is_ticked(cell: str) -> bool:
    return plain_name(cell) in TICKED


def is_unticked(cell: str) -> bool:
    return plain_name(cell) in UNTICKED


def is_a_status(heading: str) -> bool:
    return any(word in STATUS_HEADINGS for word in _key(heading).split("_"))


def is_about_conditions(heading: str, rules: Rules) -> bool:
    return _key(heading) in _names(rules)


def _key(text: str) -> str:
    return plain_name(text.strip("?!.:() ")).removeprefix("is_")


def _names(rules: Rules) -> dict[str, str]:
    """A condition goes by its name, or by its text."""
    by_text = {
        _key(condition.text): name
        for name, condition in rules.conditions.items()
        if condition.text
    }
    return by_text | {_key(name): name for name in rules.conditions}


def _words_in(cell: str) -> list[str]:
    pieces = re.split(r"(?i)\bn/a\b|[,;/|+&\n]| and ", cell)
    words = [piece.strip(" -–") for piece in pieces]
    return [word for word in words if word and word.lower() != "none"]


def _advice(word: str, rules: Rules) -> str:
    """What to do about a condition that the rules do not have."""
    known = f"{rules.name} has no conditions."
    if rules.conditions:
        known = hint(word, rules.conditions)
    return (
        f"{known} To roll without it, clear the cell. To count it, add it to a house "
        "rule's [conditions], with what it does."
    )


def _no_condition(what: str, word: str, rules: Rules) -> SpacerError:
    return SpacerError(
        f"{what} may bear on the odds, but is not a condition. {_advice(word, rules)}"
    )


def conditions_listed(cell: str, rules: Rules) -> list[str]:
    """The conditions in a cell of the `conditions` column."""
    known = set(map(plain_name, rules.conditions))
    words = _words_in(cell)
    for word in words:
        if plain_name(word) not in known:
            advice = _advice(word, rules)
            raise SpacerError(f"Unknown condition {shown(word)}. {advice}")
    return words


def conditions_under(heading: str, cell: str, rules: Rules) -> list[str]:
    """The conditions that one cell gives, in a column that is not one of ours."""
    names = _names(rules)
    if condition := names.get(_key(heading)):
        if is_unticked(cell):
            return []
        if is_ticked(cell) or names.get(_key(cell)) == condition:
            return [plain_name(condition)]
        raise SpacerError(
            f"under {heading!r}, write x or leave the cell blank, not {shown(cell)}."
        )
    _require_no_stray_tick(heading, cell, names, rules)

    words = [_key(word) for word in _words_in(cell)]
    if is_a_status(heading):
        for word in words:
            if word not in names and _may_matter(word, names):
                raise _no_condition(f"{shown(cell)} under {heading!r}", word, rules)
    elif not set(words) <= set(names) or re.search(NOT_HAVING, _key(heading)):
        # Other columns hold free text, in which a condition's name may mean anything.
        return []
    return [plain_name(names[word]) for word in words if word in names]


def _require_no_stray_tick(
    heading: str, cell: str, names: dict[str, str], rules: Rules
) -> None:
    """Refuse a tick under "Dead" or a misspelt condition, and a no under "Alive"."""
    key = _key(heading)
    if is_ticked(cell):
        if near := slip_for(key, names):
            raise SpacerError(
                f"the column {heading!r} looks like {names[near]!r}. "
                "Spell it so, or rename it."
            )
        # A 1 under "Exhaustion" may be where a scene's track starts.
        may_matter = key in OUT_OF_ACTION or (key in HINDERED and cell != "1")
    else:
        may_matter = key in IN_ACTION and cell != "" and is_unticked(cell)
    if may_matter:
        raise _no_condition(repr(heading), "", rules)


def _may_matter(status: str, names: dict[str, str]) -> bool:
    if set(status.split("_")) & (OUT_OF_ACTION | HINDERED):
        return True
    if any(name in status for name in names):
        return True
    return slip_for(status, names) is not None
