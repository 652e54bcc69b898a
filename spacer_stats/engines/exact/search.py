"""Every state that the players can bring a scene to, with each option that they have
there.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...base.progress import Advance, progress
from ...chance.degrees import Floats, Integers
from ..contests import Attempt
from ..program.interpreter import Interpreter
from ..program.nodes import ATTEMPT, Decide, Option, Question, Roll
from ..program.program import Edition
from ..runs import AnyRuns, Place, Role, Values
from .decisions import Decisions
from .growing import grow
from .layers import layers_of
from .ledger import Explored, Ledger
from .numbering import EMPTY
from .runs import WeightedRuns, chances_by_degree
from .states import Arrival, States, require_few_moves

REMEMBERED = 2**10
# Options that come to the same, with the first of them as the one to take.
Lot = tuple[Hashable, ...]


class EveryOption:
    """The policy of the search.

    Runs wait at each choice, and are taken up again with every option. With only one,
    they go straight on, unless the choice is where one of the `attempts` begins.
    """

    def __init__(self, attempts: Collection[int]) -> None:
        self.attempts = attempts

    def decide(
        self, at: int, question: Question, runs: AnyRuns
    ) -> Iterator[tuple[Option | None, AnyRuns]]:
        # A state's roles are part of its place, so they must be settled.
        for settled in runs.by_roles():
            if at in self.attempts:
                yield None, settled
                continue
            for (habit, *others), group in question.options(settled):
                yield None if others else habit, group


class Result(NamedTuple):
    """The node that an option may lead to, and the roles that it has cast and that
    still matter there.
    """

    at: int
    casts: tuple[tuple[Role, Hashable], ...]


class Menu(NamedTuple):
    """The options of some states: the number of each lot, and its chance of each
    result.
    """

    lots: Integers
    results: list[Result]
    chances: Floats


class Expansion(NamedTuple):
    """The menus at one place, each with its runs, and where the runs stop after each
    result.
    """

    place: Place
    menus: list[tuple[Menu, WeightedRuns]]
    stops: dict[Result, list[tuple[Place, WeightedRuns]]]


class Search:
    """It goes an attempt at a time.

    `lots` numbers the lots of choices that it has met.
    """

    def __init__(self, edition: Edition, max_attempts: int) -> None:
        self.edition = edition
        self.states = States(edition)
        self.attempts_left = max_attempts
        self.lots: dict[Lot, int] = {}
        self._interpreter = Interpreter(edition, EveryOption(edition.attempts))
        self._menu = lru_cache(REMEMBERED)(self._new_menu)
        # For each state, the chance of the likeliest short way to it.
        self._likeliest = np.ones(1)
        self._moves = 0
        self._endings: dict[Place, int] = {}
        self._ledger = Ledger()
        self._advance: Advance = lambda share: None
        self._waiting = self._up_to_an_attempt(0)

    def explore(self, negligible: float) -> None:
        """Until no attempt is left, or all the states that wait for one are less likely
        than this.

        While those grow fewer, the end is in sight, and it goes on.
        """
        before = 0
        with progress("Trying every choice", 1) as self._advance:
            while self.attempts_left and len(self._waiting):
                if (
                    len(self._waiting) >= before
                    and self._likeliest[self._waiting].max() <= negligible
                ):
                    break
                before = len(self._waiting)
                known = self.states.count
                self.attempts_left -= 1
                self._expand(self._waiting)
                self._ledger.settle(known, self.states.count)
                self._waiting = self._up_to_an_attempt(known)

    def _up_to_an_attempt(self, start: int) -> Integers:
        """It expands the free states from this one on, and gives those that wait for an
        attempt.
        """
        waiting = [np.arange(0)]
        while start < self.states.count:
            new = np.arange(start, self.states.count)
            start = self.states.count
            for place, numbers in list(self.states.by_place(new)):
                if self._is_free(place):
                    self._expand(numbers)
                elif not place.ending:
                    waiting.append(numbers)
        return np.concatenate(waiting)

    def _is_free(self, place: Place) -> bool:
        return not place.ending and place.at not in self.edition.attempts

    # Playing the options.

    def _played(self, place: Place, numbers: Integers) -> Expansion:
        """Many options share their results, such as a lead's success, so each is played
        only once.
        """
        runs = self.states.runs(place, numbers)
        node = self.edition.nodes[place.at]
        offered = (
            node.question.options(runs) if isinstance(node, Decide) else [((), runs)]
        )
        menus = [(self._menu(place.at, options), group) for options, group in offered]
        parts = defaultdict(list)
        for menu, group in menus:
            for result in menu.results:
                parts[result].append(group)
        stops = {}
        for result, groups in parts.items():
            together = runs.joined(groups).cast(dict(result.casts))
            stops[result] = list(self._interpreter.play(result.at, together))
        return Expansion(place, menus, stops)

    def _new_menu(self, at: int, options: tuple[Option, ...]) -> Menu:
        """A Pause has no options, and its one way on is a lot with no choice in it."""
        lots: dict[tuple[tuple[Result, float], ...], list[Hashable]] = defaultdict(list)
        for option in options:
            lots[tuple(self._results(at, option).items())].append(option.choice)
        if not options:
            lots[tuple(self._results(at, Option(None)).items())] = []
        results = list(dict.fromkeys(result for each in lots for result, _ in each))
        chances = [
            [each.get(result, 0.0) for result in results] for each in map(dict, lots)
        ]
        numbers = [
            self.lots.setdefault(tuple(each), len(self.lots)) for each in lots.values()
        ]
        return Menu(np.array(numbers, np.int32), results, np.array(chances))

    def _results(self, at: int, option: Option) -> dict[Result, float]:
        """An option that is a roll is followed through it, since many teams lead to the
        same few degrees.
        """
        edition = self.edition
        following = edition.onward[at][option.branch]
        chances = {following: 1.0}
        node = edition.nodes[following]
        attempt = dict(option.casts).get(ATTEMPT)
        if (
            isinstance(node, Roll)
            and isinstance(attempt, Attempt)
            and node.harder_by.expression == 0
            and attempt.parts is None
        ):
            chances = chances_by_degree(attempt, edition.onward[following])
        results = {}
        for each, chance in chances.items():
            casts = tuple(
                (role, held)
                for role, held in option.casts
                if role in edition.live[each]
            )
            results[Result(each, casts)] = chance
        return results

    # Writing them down.

    def _expand(self, numbers: Integers) -> None:
        for some, expansion in self.states.in_batches(numbers, self._played):
            known = self.states.count
            to_states, links = self._to_states(expansion, some)
            to_results, owner, choice = _to_results(expansion, len(some))
            moves = to_results @ to_states
            self._moves += moves.nnz
            require_few_moves(self._moves)
            self._advance((self.states.count - known) / self.states.most)
            explored = Explored(some, links, moves, some[owner], choice)
            self._ledger.unsorted.append(explored)
            grow(self._likeliest, self.states.count)
            new = np.flatnonzero(moves.indices >= known)
            before = self._likeliest[some[owner]].repeat(np.diff(moves.indptr))
            np.maximum.at(
                self._likeliest, moves.indices[new], before[new] * moves.data[new]
            )

    def _to_states(
        self, expansion: Expansion, some: Integers
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """A row for each result of each state, with its chance of each later state; and
        the states' links.
        """
        size = len(some)
        arrivals = []
        results = []
        for result, stops in enumerate(expansion.stops.values()):
            arrivals += [Arrival(*each) for each in stops]
            results += [result] * len(stops)
        lengths = [len(each.runs) for each in arrivals]
        chances = np.concatenate([each.runs.weights for each in arrivals])
        # scipy keeps the width that it is given, and every later pass would move twice
        # the bytes.
        origins = np.concatenate(
            [each.runs.origin for each in arrivals], dtype=np.int32
        )
        rows = origins + size * np.array(results, np.int32).repeat(lengths)
        targets = self._targets(arrivals, expansion.place, some)
        states = self.states.count
        to_states = sparse.csr_array(
            (chances, (rows, targets)), (len(expansion.stops) * size, states)
        )
        links = sparse.csr_array(
            (np.ones(len(rows), bool), (origins, targets)), (size, states)
        )
        return to_states, links

    def _targets(
        self, arrivals: list[Arrival], left: Place, origins: Integers
    ) -> Values:
        """The values at an ending change no choice, so one state does for all."""
        for place, runs in arrivals:
            if place.ending and place not in self._endings:
                one = Arrival(place, runs.take(np.arange(1)))
                (self._endings[place],) = self.states.numbers([one], left, origins)
        endings = [self._endings.get(each.place, EMPTY) for each in arrivals]
        lengths = [len(each.runs) for each in arrivals]
        targets: Values = np.array(endings, np.int32).repeat(lengths)
        going = [each for each in arrivals if not each.place.ending]
        if going:
            targets[targets == EMPTY] = self.states.numbers(going, left, origins)
        return targets

    def decisions(self) -> Decisions:
        """What has been explored so far. It is good only until the search goes on."""
        states = self.states
        has_ended = states.have_ended()
        is_unexplored = np.zeros(states.count, bool)
        is_unexplored[self._waiting] = True
        explored = self._ledger.so_far(states.count)
        counts = np.bincount(explored.owner)
        return Decisions(
            moves=explored.moves,
            layers=layers_of(explored.links),
            first=counts.cumsum() - counts,
            counts=counts,
            owner=explored.owner,
            choice=explored.choice,
            has_ended=has_ended,
            is_good=states.where(self.edition.is_good),
            is_unexplored=is_unexplored,
            is_free=states.where(self._is_free),
            most_free=sum(map(self._is_free, states.places)),
        )


def _to_results(
    expansion: Expansion, size: int
) -> tuple[sparse.csr_array, Integers, Integers]:
    """A row for each option of each state, with its chance of each result; its state;
    and its lot.
    """
    index_of = {result: index for index, result in enumerate(expansion.stops)}
    chances = []
    columns = []
    lengths = []
    owners = []
    lots = []
    for menu, runs in expansion.menus:
        option, result = menu.chances.nonzero()
        indices = np.array([index_of[each] for each in menu.results])[result]
        chances.append(np.tile(menu.chances[option, result], len(runs)))
        columns.append((runs.origin[:, None] + size * indices).ravel())
        lengths.append(np.tile(np.bincount(option), len(runs)))
        owners.append(runs.origin.repeat(len(menu.lots)))
        lots.append(np.tile(menu.lots, len(runs)))
    owner = np.concatenate(owners)
    ends = np.concatenate([[0], *lengths]).cumsum().astype(np.int32)
    parts = np.concatenate(chances), np.concatenate(columns).astype(np.int32), ends
    return (
        sparse.csr_array(parts, (len(owner), len(index_of) * size)),
        owner,
        np.concatenate(lots),
    )
