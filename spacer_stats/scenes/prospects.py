"""The roll of each team at one step.

A party of twelve has 25,000 teams, but only a few kinds of roller. So a roll is worked
out once for each mix of kinds, whoever the rollers are and however often they retry.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import combinations, count

from ..chance.curves import Curve
from ..chance.degrees import PLAIN_SUCCESS
from ..chance.dice import Dice
from ..checks.rollers import Roller, Sheet, roller_for
from ..engines import exact
from ..engines.contests import Attempt
from .terms import Needs, Terms, on_a_retry

LEADS_REMEMBERED = 2**7
STEPS_REMEMBERED = 8
# Some helpers, by their places in the party.
Helpers = tuple[int, ...]
# From the kind of each helper who is able, and the sizes of team, the teams to try.
TeamsToTry = Callable[[Mapping[int, int], range], Iterable[Helpers]]


class Prospect:
    def __init__(self, first_try: Attempt) -> None:
        self.first_try = first_try

    @cached_property
    def _success(self) -> Curve:
        """The one column that is needed, since thousands of these are kept."""
        whole = exact.curve(self.first_try.contest)
        success = whole.chances[:, PLAIN_SUCCESS:4].sum(axis=1, keepdims=True)
        return whole._replace(chances=success, histogram=None)

    def chance(self, needs: Needs) -> float:
        """Of success."""
        attempt = on_a_retry(self.first_try, needs)
        return self._success.row(attempt.needed)[0] if attempt.is_rolled else 1.0


class Prospects:
    """Get one from `prospects_on`."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._kinds: dict[Hashable, int] = {}
        self._numbers = count()
        self._by_mix = lru_cache(LEADS_REMEMBERED)(_none_yet)

    def of(
        self,
        lead: Sheet,
        bonus: Dice,
        needs: Needs,
        helpers: Mapping[int, Roller],
        sizes: range,
        teams_to_try: TeamsToTry,
    ) -> Iterator[tuple[Helpers, Prospect]]:
        terms = self.terms
        first_try = Needs(needs.difficulty, edge=needs.edge)
        own = None
        if terms.check:
            pick = terms.situation.pick
            own = self._kind(roller_for(lead, terms.check, terms.situation.rules, pick))
        by_mix = self._by_mix(own, bonus, needs.difficulty, needs.edge)
        kinds = {who: self._kind(roller) for who, roller in helpers.items()}
        for team in teams_to_try(kinds, sizes):
            mix = tuple(sorted([kinds[who] for who in team]))
            if mix not in by_mix:
                rollers = [helpers[who] for who in team]
                by_mix[mix] = Prospect(terms.attempt(lead, rollers, bonus, first_try))
            yield team, by_mix[mix]

    def _kind(self, roller: Roller) -> int:
        sheet = roller.sheet
        likeness = roller.throws, roller.edge, sheet.size, sheet.conditions
        # Two threads may be here at once, and must not give two kinds one number.
        return self._kinds.setdefault(likeness, next(self._numbers))


@dataclass(frozen=True)
class _SameRoll:
    """Terms that are equal if they differ only in their formulas."""

    terms: Terms = field(compare=False)
    likeness: Hashable


def prospects_on(terms: Terms) -> Prospects:
    """Small changes to a scene leave most of its rolls as they were, so they share."""
    table = terms.table
    # The cache holds on to the rules, so no others can come to have their id.
    likeness = (
        id(terms.rules),
        terms.key,
        terms.shows,
        table.action,
        table.statistic,
        repr(table.opponent),
        table.opponent_statistic,
    )
    return _shared(_SameRoll(terms, likeness))


@lru_cache(maxsize=STEPS_REMEMBERED)
def _shared(roll: _SameRoll) -> Prospects:
    return Prospects(roll.terms)


def _none_yet(*of_the_lead: Hashable) -> dict[tuple[int, ...], Prospect]:
    """Under a cache, it gives each lead a table of their own to fill."""
    return {}


def all_teams(kinds: Mapping[int, int], sizes: range) -> Iterator[Helpers]:
    for size in sizes:
        yield from combinations(kinds, size)


def unlike_teams(kinds: Mapping[int, int], sizes: range) -> Iterable[Helpers]:
    """Of the teams that have as many of each kind, only that of the earliest."""
    if sizes[0] == len(kinds):
        return [tuple(kinds)]
    teams: list[Helpers] = [()]
    last_of_kind: dict[int, int] = {}
    for who, kind in kinds.items():
        earlier = last_of_kind.get(kind)
        teams += [
            (*team, who)
            for team in teams
            if len(team) < sizes[-1] and (earlier is None or earlier in team)
        ]
        last_of_kind[kind] = who
    return [team for team in teams if len(team) in sizes]
