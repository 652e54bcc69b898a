"""An action's tries, for the engines to walk, where they leave the primary as is.

An engine asks for the `turn` from some state. It gets a `Fork`, which is a roll and
what comes of each result, and in the end a `Branch`: the next state, if there is one,
and what was gained on the way. engines/steps.py has those types.
"""

from functools import partial
from typing import NamedTuple

from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from ..engines.contests import Attempt
from ..engines.steps import Branch, Fork
from ..rules.schema import AFTER_SUCCESS

# A history is what a try needs to know of the successes before it.
NO_SUCCESS_YET = 0
SUCCESS_EARLIER = 1
SUCCESS_JUST_NOW = 2
HISTORIES = (NO_SUCCESS_YET, SUCCESS_EARLIER, SUCCESS_JUST_NOW)


def with_history(conditions: frozenset[str], history: int) -> frozenset[str]:
    """Straight after a success, that is a condition too."""
    if history == SUCCESS_JUST_NOW:
        return conditions | {AFTER_SUCCESS}
    return conditions


class RetryChange(NamedTuple):
    """How the next try differs from this one."""

    harder_by: int  # added to what the dice need
    raised_by: int  # added to the difficulty, where that decides what is trivial
    replaces: bool  # whether it replaces the change so far, or adds to it


class Tries(NamedTuple):
    """All that matters of the tries so far."""

    harder_by: int = 0
    raised_by: int = 0
    history: int = NO_SUCCESS_YET
    made: int = 0  # counted only where the rules allow just so many


UNTRIED = Tries()


class Retries(NamedTuple):
    """An action as a `Transition`, whose states are `Tries`."""

    first: Attempt
    # For each degree, the change for another try, or None if it allows none.
    again: tuple[RetryChange | None, ...]
    # rows[history][degree] has the events and the gains of that result.
    rows: tuple[tuple[Branch, ...], ...]
    counts: int  # how many effects there are to count
    most_tries: int | None

    def attempt(self, tries: Tries) -> Attempt:
        """The roll that comes after these tries."""
        first = self.first
        needed = first.needed + tries.harder_by
        difficulty = first.difficulty
        if difficulty is not None:
            difficulty += tries.raised_by
        return Attempt(first.contest, needed, difficulty, first.needs_no_roll)

    def turn(self, tries: Tries) -> Fork:
        return Fork(self.attempt(tries), partial(self.branch, tries))

    def branch(self, tries: Tries, degree: int) -> Branch:
        """What comes of rolling this degree after these tries."""
        row = self.rows[tries.history][degree]
        change = self.again[degree]
        if change is None:
            return row

        made = 0
        if self.most_tries:
            made = tries.made + 1
            if made == self.most_tries:  # so the action ends on this degree after all
                return row._replace(events=(*row.events, DEGREES[degree]))

        harder_by, raised_by, replaces = change
        if not replaces:
            harder_by += tries.harder_by
            raised_by += tries.raised_by

        if degree >= PLAIN_SUCCESS:
            history = SUCCESS_JUST_NOW
        elif tries.history == NO_SUCCESS_YET:
            history = NO_SUCCESS_YET
        else:
            history = SUCCESS_EARLIER

        following = Tries(harder_by, raised_by, history, made)
        return Branch(following, row.events, row.gains)

    def followers(self, tries: Tries, degree: int) -> list[Tries | None]:
        """Every state that this degree can lead to, with None for the end."""
        return [self.branch(tries, degree).following]

    def aftermath(self, degree: int) -> Branch:
        """The effects of a first try that came to this degree."""
        return self.rows[NO_SUCCESS_YET][degree]
