"""A scene, worked out as a Markov chain.

Each state is played once, when it first gains some weight, to find its moves. The
weights then go along the moves an attempt at a time, so loops and `max_attempts` need
nothing special.
"""

import math
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from ...base.progress import Advance, progress
from ...chance.degrees import Floats, Integers
from ...chance.intervals import LUCK
from ..program.interpreter import Interpreter
from ..runs import Place
from .moves import NEGLIGIBLE, Moves, Rows, attempt_from
from .states import States, most_moves, require_few_moves

# Play stops when less than this is still going.
ALL_BUT_OVER = 1e-16
# So many states tell how many moves the others have.
PROBE = 100


class Chain:
    """For each state, `visits` is how often a run comes to it, and `stopped` the chance
    to stop there.

    `places` has the chance of stopping at each place, and `events` the average count of
    each event. The states that were `played` have so many `moves`.
    """

    def __init__(self, interpreter: Interpreter, max_attempts: int) -> None:
        self.interpreter = interpreter
        self.max_attempts = max_attempts
        self.states = States(interpreter.edition)
        self.places: dict[Place, float] = {}
        self.events: dict[Hashable, float] = defaultdict(float)
        self._unplayed = np.arange(1)
        self._ended = np.arange(0)
        self._noted: list[tuple[Integers, dict[Hashable, Floats]]] = []
        self._next_look = 10 * PROBE
        moves = Moves()
        self.visits, self.stopped = self._walk(moves)
        self.played = moves.played()
        self.moves = moves.count
        # They take most of the memory.
        del moves
        self._add_up()

    def _walk(self, moves: Moves) -> tuple[Floats, Floats]:
        weights = np.ones(1)
        visits = np.zeros(1)
        with progress("Playing", 1) as advance:
            # The way from the start to the first attempt is one more move.
            for attempt in range(self.max_attempts + 1):
                visits += weights
                is_the_last = attempt == self.max_attempts
                self._play_new_states(moves, weights, advance, is_the_last)
                weights = moves.moved(weights, self.states.count)
                visits.resize(len(weights), refcheck=False)
                ended = weights[self._ended]
                visits[self._ended] += ended
                weights[self._ended] = 0
                advance(float(ended.sum()))
                if weights.sum() < ALL_BUT_OVER:
                    weights[:] = 0
                    break
        weights[weights < NEGLIGIBLE] = 0
        # A run comes to an ending just once, so the visits to one are the chance of
        # stopping there.
        weights[self._ended] = visits[self._ended]
        return visits, weights

    def _play_new_states(
        self, moves: Moves, weights: Floats, advance: Advance, is_the_last: bool
    ) -> None:
        is_due = weights[self._unplayed] >= NEGLIGIBLE
        known = self.states.count
        due = self._unplayed[is_due]
        for attempted in attempt_from(self.states, self.interpreter, due):
            moves.add(attempted, self.states.count)
            self._noted.append((attempted.states, attempted.events))
            if not is_the_last:
                self._look_ahead(moves)
            # One attempt may take long, and the bar must show all the same.
            advance(0)
        new = np.arange(known, self.states.count)
        has_ended = self.states.have_ended(known)
        self._ended = np.concatenate([self._ended, new[has_ended]])
        self._unplayed = np.concatenate([self._unplayed[~is_due], new[~has_ended]])

    def _look_ahead(self, moves: Moves) -> None:
        """Refuse at once if the states that still wait are sure to have too many moves.

        A few of them, taken at random, tell how many the others have.
        """
        states = self.states
        at_most = states.count - moves.sources
        moves_each = moves.count / moves.sources
        if at_most < self._next_look or at_most * moves_each < most_moves():
            return
        self._next_look = 2 * at_most
        is_waiting = ~states.have_ended()
        is_waiting[moves.played()] = False
        waiting = np.flatnonzero(is_waiting)
        if len(waiting) < PROBE:
            return
        probed = Rows()
        some = np.random.default_rng(0).choice(waiting, PROBE, replace=False)
        for attempted in attempt_from(states, self.interpreter, some):
            probed.add(attempted, states.count)
        counts = np.diff(probed.matrix.view(states.count).indptr)
        at_least = counts.mean() - LUCK * counts.std() / math.sqrt(PROBE)
        require_few_moves(moves.count + len(waiting) * at_least)

    def _add_up(self) -> None:
        for numbers, events in self._noted:
            for event, counts in events.items():
                self.events[event] += float(self.visits[numbers] @ counts)
        self._noted = []
        for place, numbers in self.states.by_place(np.flatnonzero(self.stopped)):
            runs = self.states.runs(place, numbers).times(self.stopped[numbers])
            self.interpreter.close(place, runs)
            self.places[place] = float(runs.weights.sum())
            for event, counts in runs.origins.events.items():
                self.events[event] += float(counts.sum())
