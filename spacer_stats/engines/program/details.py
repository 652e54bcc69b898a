"""Counting events character by character."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runs import Own, Role, Runs, Values
from .nodes import Change


class Whose(NamedTuple):
    """An event, as it is counted for one character or whatever else a role holds."""

    event: Hashable
    who: Hashable


@dataclass(frozen=True)
class Lost:
    """A point is taken off their own value, by anyone."""

    name: str


@dataclass(frozen=True)
class Dealt:
    """They take a point off somebody else's value."""

    name: str


def note_for_each(
    runs: Runs, event: Hashable, whose: Role | int | None, times: Values
) -> None:
    if whose is None:
        runs.note(event, times)
        return
    held = _holder(runs, whose)
    if not isinstance(held, np.ndarray):
        runs.note(Whose(event, held), times)
        return
    for who in np.flatnonzero(np.bincount(held)).tolist():
        runs.note(Whose(event, who), times * (held == who))


def note_losses(runs: Runs, change: Change, new: Values) -> None:
    """Before the change is made."""
    if change.by is None:
        return
    target = change.target
    owner = target.role if isinstance(target, Own) else target.who
    lost = np.maximum(np.subtract(runs[target], new, dtype=np.int32), 0)
    is_anothers = _holder(runs, owner) != _holder(runs, change.by)
    note_for_each(runs, Lost(target.name), owner, lost)
    note_for_each(runs, Dealt(target.name), change.by, lost * is_anothers)


def _holder(runs: Runs, whose: Role | int) -> Values:
    return runs[whose] if isinstance(whose, Role) else whose
