"""A proposed change of rules, and the levers that any kind of finding can use.

Levers are only candidates: `search.py` keeps what works.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...rules import Rules
from ...rules.settings import written
from ...sweeps.typical import usual_difficulties

MOST_UNDONE = 20
# In fifths of the step between the usual difficulties. On a d20 they are as written.
AMOUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30)
# The two ways to move a number, as the sign of what that does for a roll.
EASIER = 1
HARDER = -1


class Proposal(NamedTuple):
    """A last resort switches a feature off, or gives scenes a new case to settle.

    So is a change that reaches far more than what it is meant for.
    """

    words: str
    settings: dict[str, Any]
    is_last_resort: bool = False


# Ever stronger changes of one kind.
Lever = list[Proposal]


def only(words: str, settings: dict[str, Any], is_last_resort: bool = False) -> Lever:
    """A lever that has just one change."""
    return [Proposal(words, settings, is_last_resort)]


def new_margin(rules: Rules, side: str, margin: int) -> Proposal:
    """For a critical on one side: "success" or "failure"."""
    title = rules.degree_title(f"critical_{side}")
    sign = "+" if side == "success" else "-"
    words = f"Let a {title} need a margin of {sign}{margin}."
    return Proposal(words, {f"criticals.{side}_margin": margin})


def amounts_to_try(rules: Rules) -> list[int]:
    """From the least up, on the scale of this game's dice."""
    low, middle, _ = usual_difficulties(rules)
    return sorted({max(1, round(each * (middle - low) / 5)) for each in AMOUNTS})


def undoing(rules: Rules) -> Iterator[Lever]:
    """In a house rule, the simplest mend may be to take back a line."""
    if not rules.parent:
        return
    for key, old, _ in rules.changes_from(rules.parent)[:MOST_UNDONE]:
        if old is None:
            yield only(f"Take {key} out again.", {"remove": [key]})
        else:
            yield only(f"Put {key} back to {written(old)}.", {key: old})
