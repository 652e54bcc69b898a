"""The order of play with the players' choices laid open, and with a plan to make them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..chance.degrees import PLAIN_SUCCESS
from ..engines import exact
from ..engines.runs import NOBODY, START, Column, Moves, Option, Place, Runs, Values
from .play import ATTEMPTS_MADE, OrderOfPlay, Trail
from .schema import BEST, RANDOM
from .steps import Step
from .teams import Crew

NO_CHOICE = Option((), {None: 1.0})
REMEMBERED = 2**10
# For runs at a place: each choice that replaces the habit, or None, and the runs that make it.
Wishes = Callable[[Place, Runs], Iterator[tuple[Any, Runs]]]


def picks_team(step: Step, lead: int) -> bool:
    """Whether the players pick a lead or helpers here, where `lead` is settled unless it is NOBODY."""
    return (step.who == BEST and lead == NOBODY) or bool(step.teams and step.teams.picks_helpers)


def has_choices(play: OrderOfPlay) -> bool:
    return any(
        step.choices[1:] or (play.party[1:] and picks_team(step, NOBODY)) for step in play.steps.values()
    )


class Choices(OrderOfPlay):
    """It stops at each `choose`, and between a random lead and the choice of their helpers."""

    def __init__(self, play: OrderOfPlay, counts_attempts: bool) -> None:
        vars(self).update(vars(play))
        # Where play has been makes no difference to what is best.
        self.state = {column: value for column, value in play.state.items() if column not in play.marks}
        self.state |= {ATTEMPTS_MADE: 0} if counts_attempts else {}
        self._teams = lru_cache(REMEMBERED)(self._teams)  # type: ignore[method-assign]

    def is_good(self, place: Place) -> bool:
        return self.endings.is_good(place)

    def is_attempt(self, place: Place) -> bool:
        return place != START and not self.steps[place.step].choices and not self._draws_lots(place)

    def _draws_lots(self, place: Place) -> bool:
        step = self.steps[place.step]
        return step.who == RANDOM and place.lead == NOBODY and picks_team(step, NOBODY)

    def _choose(self, step: Step, runs: Runs, trail: Trail) -> Moves:
        yield Place(step.name), runs

    def options(self, place: Place, runs: Runs) -> Iterator[tuple[Sequence[Option], Runs]]:
        step = self.steps.get(place.step)
        if step and step.choices:
            choices = list(dict.fromkeys(step.choices))
            for is_open, group in runs.by([self._is_open(to, runs) for to in choices]):
                ways = [Option((to,), {to: 1.0}) for to, may in zip(choices, is_open, strict=True) if may]
                yield ways or [NO_CHOICE], group
        elif step and picks_team(step, place.lead):
            yield from self._team_options(step, place, runs)
        else:
            yield [NO_CHOICE], runs

    def _team_options(self, step: Step, place: Place, runs: Runs) -> Iterator[tuple[Sequence[Option], Runs]]:
        able = self._able(step, runs) if place.lead == NOBODY else {place.lead: True}
        if step.teams and not self._draws_lots(place):
            change = self.tries[step.name, next(iter(able))].change(runs)
            for columns, key, group in step.teams.alike(able, runs, change):
                yield self._teams(step, columns, key), group
            return
        for may, group in runs.by(list(able.values())):
            leads = [lead for lead, is_able in zip(able, may, strict=True) if is_able]
            if step.teams:
                yield [Option((), dict.fromkeys(leads, 1 / len(leads)))], group
            else:
                yield [Option((Crew(lead),), {(lead, False, PLAIN_SUCCESS): 1.0}) for lead in leads], group

    def _teams(self, step: Step, columns: tuple[Column, ...], key: tuple[int, ...]) -> list[Option]:
        """Teams that roll alike for one lead are one option."""
        crews = defaultdict(list)
        for team in step.teams.open_to_choice(columns, key) if step.teams else ():
            is_assisted = bool(team.helpers) and step.minds_help
            chances = enumerate(np.bincount(step.alike, exact.degrees(team.attempt)).tolist())
            results = tuple(((team.lead, is_assisted, degree), each) for degree, each in chances if each)
            crews[results].append(team.crew)
        return [Option(tuple(each), dict(results)) for results, each in crews.items()]

    def after(self, place: Place, result: Any, runs: Runs) -> Moves:
        step = self.steps.get(place.step)
        if step and step.choices and result is None:
            return super()._choose(step, runs, ())
        if not step or result is None:
            return self.attempt(place, runs)
        if step.choices:
            return self._go(result, step.name, runs, ())
        if self._draws_lots(place):
            return iter([(Place(step.name, result), runs)])
        return self._after_the_roll(step, place.lead, runs, [(result, runs)])


class Planned(OrderOfPlay):
    """The usual order of play, where `wishes` may overrule each habit."""

    def __init__(self, play: OrderOfPlay, wishes: Wishes, counts_attempts: bool) -> None:
        vars(self).update(vars(play))
        self.wishes, self.state = wishes, play.state | ({ATTEMPTS_MADE: 0} if counts_attempts else {})

    def _choose(self, step: Step, runs: Runs, trail: Trail) -> Moves:
        for to, group in self.wishes(Place(step.name), runs):
            yield from self._go(to, step.name, group, trail) if to else super()._choose(step, group, trail)

    def _by_team(
        self, step: Step, place: Place, able: dict[int, Values], runs: Runs, wish: Crew | None = None
    ) -> Iterator[tuple[int, bool, int, Runs]]:
        for wish, group in self.wishes(place, runs) if picks_team(step, place.lead) else [(None, runs)]:
            if group is not runs and place.lead == NOBODY:
                able = self._able(step, group)
            yield from super()._by_team(step, place, able, group, wish)
