"""What follows a roll: an action's effects and retries, as a step for the engines to walk."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from ..base.files import blaming
from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from ..chance.metrics import AVERAGE, CHANCE, Metric
from ..engines.contests import Attempt
from ..engines.steps import Amount, Branch, Fork
from ..rules import Rules
from ..rules.amounts import amount_of
from ..rules.schema import AFTER_SUCCESS, Action, Effect, Row
from .check import Check
from .rollers import Roller, roller_for
from .situation import Situation

MAX_ATTEMPTS = 1000
# The events of an action are this, and the degree that ends it.
FIRST_SUCCESS = "first success"


class RetryChange(NamedTuple):
    """What a retry does to the total needed and, where that can make a check trivial, to the difficulty."""

    harder_by: int
    raised_by: int
    replaces: bool


# What a try needs to know of the successes before it.
NO_SUCCESS_YET, SUCCESS_EARLIER, SUCCESS_JUST_NOW = range(3)


class Tries(NamedTuple):
    """All that matters of the tries so far."""

    harder_by: int = 0
    raised_by: int = 0
    history: int = NO_SUCCESS_YET
    made: int = 0  # counted only where the rules allow just so many


UNTRIED = Tries()


class Retries(NamedTuple):
    """An action as a transition. Its states are `Tries`, and its counts are the action's effects.

    `again` has a change for each degree that allows another try. `rows` has each degree's events and
    gains, for each history.
    """

    first: Attempt
    again: tuple[RetryChange | None, ...]
    rows: tuple[tuple[Branch, ...], ...]
    counts: int
    most_tries: int | None

    def attempt(self, tries: Tries) -> Attempt:
        contest, needed, difficulty, needs_no_roll = self.first
        raised = None if difficulty is None else difficulty + tries.raised_by
        return Attempt(contest, needed + tries.harder_by, raised, needs_no_roll)

    def turn(self, tries: Tries) -> Fork:
        return Fork(self.attempt(tries), partial(self.branch, tries))

    def branch(self, tries: Tries, degree: int) -> Branch:
        row = self.rows[tries.history][degree]
        if (change := self.again[degree]) is None:
            return row
        if (made := tries.made + 1 if self.most_tries else 0) == self.most_tries:
            return row._replace(events=(*row.events, DEGREES[degree]))
        harder_by, raised_by, replaces = change
        if not replaces:
            harder_by, raised_by = harder_by + tries.harder_by, raised_by + tries.raised_by
        history = SUCCESS_JUST_NOW if degree >= PLAIN_SUCCESS else min(tries.history, SUCCESS_EARLIER)
        return Branch(Tries(harder_by, raised_by, history, made), row.events, row.gains)


class Aftermath(NamedTuple):
    """The effects of a first try that is already rolled, as a step whose states are the degrees."""

    retries: Retries
    counts: int

    def turn(self, degree: int) -> Branch:
        return self.retries.rows[NO_SUCCESS_YET][degree]


def retries_of(check: Check, difficulty: int | None) -> Retries:
    rest = _consequences(check.situation, check.primary, check.conditions, check.can_be_trivial)
    return Retries(check.attempt(difficulty), *rest)


@lru_cache(maxsize=64)
def _consequences(
    situation: Situation, primary: Roller, conditions: frozenset[str], can_be_trivial: bool
) -> tuple[Any, Any, int, int | None]:
    action, names = situation.action, situation.action.effect_names

    def change(row: Row) -> RetryChange | None:
        if not (again := row.again):
            return None
        return RetryChange(
            again.harder_by, (again.difficulty or 0) * can_be_trivial, action.starts_over(again)
        )

    def branch(history: int, degree: int) -> Branch:
        row, holding = (
            action.by_degree[degree],
            conditions | ({AFTER_SUCCESS} if history == SUCCESS_JUST_NOW else set()),
        )
        due = [(each.add, amounts[id(each)]) for each in row.effects if each.applies(holding)]
        gains = tuple(tuple(each for key, each in due if key == name) for name in names) if due else ()
        events = (FIRST_SUCCESS,) if degree >= PLAIN_SUCCESS and history == NO_SUCCESS_YET else ()
        return Branch(None, events if row.again else (*events, DEGREES[degree]), gains)

    amounts = {id(each): _amount(each, primary, situation.general_rules) for each in action.effects}
    rows = tuple(tuple(branch(history, degree) for degree in range(4)) for history in range(3))
    return tuple(map(change, action.by_degree)), rows, len(names), action.max_attempts


def _amount(effect: Effect, primary: Roller, rules: Rules) -> Amount:
    with blaming(f"The amount of {effect.add}"):
        dice = amount_of(effect, rules, primary.sheet.numbers, primary.sheet.size, primary.sheet.conditions)
    if not effect.save:
        return Amount(dice)
    # The primary saves alone, with none of the caller's bonuses.
    saver = roller_for(primary.sheet, effect.save.check, rules)
    save = Check.of(Situation(next(iter(rules.statistics)), rules), saver)
    return Amount(dice, save.attempt(rules.difficulty(effect.save.difficulty)))


def effect_metrics(rules: Rules, action: Action) -> list[Metric]:
    """Each effect's total when played out: a chance if it can only come to 0 or 1, or else an average."""
    good = [name for name, kind in rules.effects.items() if kind.good]
    return [
        Metric(name, CHANCE if action.happens_once(name) else AVERAGE, name in good, True, effect=name)
        for name in action.effect_names
    ]
