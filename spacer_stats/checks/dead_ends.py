"""What can never happen, however often an action is tried.

A walk that is cut off only shows what has not happened yet. So we prove it, by looking
at every state that the tries can come to.
"""

from collections import deque
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

from ..chance.degrees import PLAIN_SUCCESS
from ..engines import exact
from ..engines.contests import Attempt, Contest, Throw
from ..engines.steps import Branch, Fork, State
from .consequences import AnyRetries
from .retries import UNTRIED, RetryChange
from .wearing import WornTries, worn

# With more states than this to look at, we claim nothing.
MOST_STATES = 5000
STUCK = "stuck"
# Further than any dice are followed.
OUT_OF_REACH = 10**12
# The ways in which an exploding die can take a total.
UP = 1
DOWN = -1


def never_succeeds(retries: AnyRetries) -> bool:
    return _has_no_way_out(retries, UNTRIED, ending_counts=False, free=())


def is_stuck(retries: AnyRetries, state: State, free: Container[int] = ()) -> bool:
    """Whether no try from here on can succeed, or end the attempts.

    A try that needs one of the `free` totals is already known to have a way out.
    """
    if retries.most_tries:
        return False
    return _has_no_way_out(retries, state, ending_counts=True, free=free)


class UntilStuck:
    """Retries that end, with the event STUCK, once nothing more can happen."""

    counts = 0

    def __init__(self, retries: AnyRetries) -> None:
        self.retries = retries
        # Without these, each state would search all the way back to a success.
        self.free: set[int] = set()

    def turn(self, tries: State) -> Fork | Branch:
        if is_stuck(self.retries, tries, self.free):
            return Branch(None, events=(STUCK,))
        self.free.add(self.retries.attempt(tries).needed)
        return self.retries.turn(tries)


def possible_degrees(attempt: Attempt) -> list[int]:
    """The degrees that an attempt can come to, worst first."""
    degrees = _degrees_with_a_chance(attempt)
    if not attempt.is_rolled:
        return degrees
    directions = _explosions(attempt.contest)
    if not directions:
        return degrees
    # An exploding die has no last result, though we follow it only so far. A roll that
    # goes up without end is like one that needs next to nothing, and the reverse.
    for direction in directions:
        extreme = attempt._replace(needed=-direction * OUT_OF_REACH, difficulty=None)
        degrees += _degrees_with_a_chance(extreme)
    return list(range(min(degrees), max(degrees) + 1))


def _degrees_with_a_chance(attempt: Attempt) -> list[int]:
    return [degree for degree, chance in enumerate(exact.degrees(attempt)) if chance]


@lru_cache(maxsize=256)
def _explosions(contest: Contest) -> frozenset[int]:
    """The ways, UP and DOWN, in which exploding dice can take the team's result."""
    directions = []
    for roll in contest.rolls:
        directions += _directions_of(roll.base)
        for throw, _ in roll.pool:
            directions += _directions_of(throw)
    for throw, _ in contest.against:
        directions += [-direction for direction in _directions_of(throw)]
    return frozenset(directions)


def _directions_of(throw: Throw) -> list[int]:
    plain_lowest, plain_highest = throw.dice.unexploded_bounds
    directions = []
    if throw.dice.highest > plain_highest:
        directions.append(UP * throw.sign)
    if throw.dice.lowest < plain_lowest:
        directions.append(DOWN * throw.sign)
    return directions


def _has_no_way_out(
    retries: AnyRetries, start: State, ending_counts: bool, free: Container[int]
) -> bool:
    """A success is a way out. If `ending_counts`, so is any end to the tries."""
    first_contest = retries.first.contest
    first_hopeless = _hopeless_total(first_contest)
    seen = {start}
    waiting = deque([start])
    while waiting:
        if len(seen) >= MOST_STATES:
            return False
        state = waiting.popleft()
        attempt = retries.attempt(state)
        degrees = possible_degrees(attempt)
        if degrees[-1] >= PLAIN_SUCCESS or attempt.needed in free:
            return False
        changes = [retries.again[degree] for degree in degrees]
        if ending_counts and None in changes:
            return False

        followers: list[State] = []
        for degree in degrees:
            followers += retries.followers(state, degree)
        if ending_counts and None in followers:
            return False

        if attempt.contest is first_contest:
            hopeless = first_hopeless
        else:
            hopeless = _hopeless_total(attempt.contest)
        if attempt.needed >= hopeless and _only_grow_harder(changes):
            # Harder tries hold nothing new. A loss still may: it can change the dice,
            # or leave the primary unable to act.
            followers = _with_only_their_losses(state, followers)

        for following in followers:
            if following is not None and following not in seen:
                seen.add(following)
                waiting.append(following)
    return True


def _hopeless_total(contest: Contest) -> int:
    """From this total on, needing more no longer changes the odds."""
    return int(exact.curve(contest).needed[-1])


def _only_grow_harder(changes: Iterable[RetryChange | None]) -> bool:
    for change in changes:
        if change is None:
            continue
        if change.replaces or change.harder_by < 0 or change.raised_by < 0:
            return False
    return True


def _with_only_their_losses(state: State, followers: Sequence[State]) -> list[State]:
    """The followers as they would be if the tries had grown no harder."""
    tries = worn(state).tries
    return [
        WornTries(tries, each.losses)
        for each in followers
        if isinstance(each, WornTries)
    ]
