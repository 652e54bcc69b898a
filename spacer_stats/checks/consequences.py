"""What follows a roll: an action's effects and retries, for the engines to walk.

`Retries` does this for most actions. `WearingRetries` does it where an effect weakens
the primary as they go. `retries_of` gives whichever a check needs.
"""

from functools import lru_cache
from typing import NamedTuple

from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from ..chance.metrics import AVERAGE, CHANCE, Metric
from ..engines.steps import Branch, Fork
from ..rules import Rules
from ..rules.schema import Action, Row
from .check import Check
from .gains import amount_for, gains_by_effect
from .losses import require_no_misspelt_loss
from .retries import (
    HISTORIES,
    NO_SUCCESS_YET,
    Retries,
    RetryChange,
    with_history,
)
from .rollers import Roller
from .situation import Situation
from .wearing import WearingRetries

MAX_ATTEMPTS = 1000
# The events of an action are this, and the degree that ends it.
FIRST_SUCCESS = "first success"

AnyRetries = Retries | WearingRetries


class Aftermath(NamedTuple):
    """The effects of a first try that is already rolled. Its states are the degrees."""

    retries: AnyRetries
    counts: int

    def turn(self, degree: int) -> Fork | Branch:
        return self.retries.aftermath(degree)


def retries_of(check: Check, difficulty: int | None) -> AnyRetries:
    """A check's tries and effects, ready for an engine to walk."""
    situation = check.situation
    table = _outcome_table(
        situation, check.primary, check.conditions, check.can_be_trivial
    )
    plain = Retries(
        first=check.attempt(difficulty),
        again=table.again,
        rows=table.rows,
        counts=table.counts,
        most_tries=situation.action.max_attempts,
    )
    if situation.wears:
        return WearingRetries(plain, check, difficulty)
    return plain


class _OutcomeTable(NamedTuple):
    """The fields of `Retries` that are the same at every difficulty."""

    again: tuple[RetryChange | None, ...]
    rows: tuple[tuple[Branch, ...], ...]
    counts: int


@lru_cache(maxsize=64)
def _outcome_table(
    situation: Situation,
    primary: Roller,
    conditions: frozenset[str],
    can_be_trivial: bool,
) -> _OutcomeTable:
    action = situation.action
    require_no_misspelt_loss(action, situation.general_rules)
    amounts = {
        effect: amount_for(effect, primary.sheet, situation.general_rules)
        for effect in action.effects
    }

    def branch(history: int, degree: int) -> Branch:
        row = action.by_degree[degree]
        holding = with_history(conditions, history)
        gained = []
        for effect in row.effects:
            if effect.applies(holding):
                gained.append((effect.add, amounts[effect]))
        events = []
        if degree >= PLAIN_SUCCESS and history == NO_SUCCESS_YET:
            events.append(FIRST_SUCCESS)
        if not row.again:
            events.append(DEGREES[degree])
        return Branch(None, tuple(events), gains_by_effect(gained, action))

    rows = []
    for history in HISTORIES:
        rows.append(tuple(branch(history, degree) for degree in range(len(DEGREES))))
    again = [_retry_change(row, action, can_be_trivial) for row in action.by_degree]
    return _OutcomeTable(tuple(again), tuple(rows), counts=len(action.effect_names))


def _retry_change(row: Row, action: Action, can_be_trivial: bool) -> RetryChange | None:
    if not row.again:
        return None
    raised_by = 0
    if can_be_trivial and row.again.difficulty:
        raised_by = row.again.difficulty
    return RetryChange(
        harder_by=row.again.harder_by,
        raised_by=raised_by,
        replaces=action.starts_over(row.again),
    )


def effect_metrics(rules: Rules, action: Action) -> list[Metric]:
    """Each effect's total when played out.

    That is a chance if it can only come to 0 or 1, and otherwise an average.
    """
    metrics = []
    for name in action.effect_names:
        is_good = name in rules.effects and rules.effects[name].good
        unit = CHANCE if action.happens_once(name) else AVERAGE
        metrics.append(
            Metric(name, unit, more_is_better=is_good, is_played=True, effect=name)
        )
    return metrics
