"""What holds as runs stop, for ways to play that the search has followed.

The search keeps no values at an ending. So the moves that lead to one are played again,
which is far less work than playing the whole scene.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...chance.degrees import Floats, Integers
from ..program.expressions import Bound
from ..program.interpreter import Interpreter
from ..program.nodes import Decide
from ..runs import Place
from .best import Solution
from .decisions import Followed
from .runs import WeightedRuns
from .search import EveryOption
from .signs import values_in


def chances_at_the_end(
    solution: Solution, ways: Sequence[Followed], tests: Sequence[Bound]
) -> Floats:
    """A row for each way, with the chance that each test holds as a run stops."""
    found = solution.decisions
    chances = np.zeros((len(ways), len(tests)))
    # For each way, how often it takes each option that may end the scene.
    times = np.zeros((len(ways), len(found.owner)))
    for row, way in enumerate(ways):
        unended = np.flatnonzero((way.stopped > 0) & ~found.has_ended)
        for column, test in enumerate(tests):
            holds = values_in(test, solution.states, unended) != 0
            chances[row, column] = way.stopped[unended] @ holds
        met = np.flatnonzero(way.visits > 0)
        last = met[found.moves[way.chosen[met]] @ found.has_ended > 0]
        times[row, way.chosen[last]] = way.visits[last]
    is_taken = times.sum(axis=0) > 0

    def ending_so(place: Place, states: Integers) -> Floats:
        options = found.options_of(states)
        options = options[is_taken[options]]
        added = np.zeros_like(chances)
        for runs in _ended(solution, place, options):
            weights = times[:, options[runs.origin]] * runs.weights
            for column, test in enumerate(tests):
                added[:, column] += (weights * (test.value(runs) != 0)).sum(axis=1)
        return added

    last = np.unique(found.owner[is_taken])
    for _, added in solution.states.in_batches(last, ending_so):
        chances += added
    return np.minimum(chances, 1)


def _ended(
    solution: Solution, place: Place, options: Integers
) -> Iterator[WeightedRuns]:
    """The runs that these options take to an ending. Each option is an origin."""
    edition = solution.states.edition
    interpreter = Interpreter(edition, EveryOption(edition.attempts))
    for branch, runs in _taking(solution, place, options):
        for stop, stopped in interpreter.play(edition.onward[place.at][branch], runs):
            if stop.ending:
                yield stopped


def _taking(
    solution: Solution, place: Place, options: Integers
) -> Iterator[tuple[int, WeightedRuns]]:
    """Each branch from the place, and a run for each of the options that takes it."""
    found = solution.decisions
    runs = solution.states.runs(place, found.owner[options])
    node = solution.states.edition.nodes[place.at]
    if not isinstance(node, Decide):
        yield 0, runs
        return
    for offered, group in node.question.options(runs):
        by_choice = {each.choice: each for each in offered}
        for (lot,), some in group.by([found.choice[options[group.origin]]]):
            option = by_choice[solution.lots[lot][0]]
            yield option.branch, some.cast(dict(option.casts))
