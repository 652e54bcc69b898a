"""A scene as a Markov decision process: each state's options, and where each of them
may lead.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...chance.degrees import Floats, Integers
from .chain import ALL_BUT_OVER
from .layers import Layer, ranges_from
from .states import Truths


class Followed(NamedTuple):
    """The chance of a good ending with some options, and the average visits to each
    state.

    `chosen` has each state's option. `stopped` is the chance that a run goes no
    further: it has ended, has no attempt left, or is free and goes round for ever.
    `lost` is the chance that it goes on into states that nobody has explored.
    """

    chosen: Integers
    success: float
    visits: Floats
    stopped: Floats
    lost: float


class Decisions(NamedTuple):
    """A state that has ended, or `is_unexplored`, has a single option, which leads
    nowhere.
    """

    # A row for each option, and a column for each state that it may lead to.
    moves: sparse.csr_array
    layers: list[Layer]
    # For each state: where its options begin, with the habit, and how many it has.
    first: Integers
    counts: Integers
    # For each option: its state, and the number of its lot of choices.
    owner: Integers
    choice: Integers
    has_ended: Truths
    is_good: Truths
    is_unexplored: Truths
    # A move from these takes no attempt. No more than `most_free` of them follow each
    # other.
    is_free: Truths
    most_free: int

    def options_of(self, states: Integers) -> Integers:
        return ranges_from(self.first[states], self.counts[states])

    def any_of(self, holds: Truths) -> Truths:
        """For each state, whether it holds of any of its options."""
        return np.logical_or.reduceat(holds, self.first)

    def highest(self, by_option: Floats) -> Floats:
        """For each state, the highest of its options' numbers."""
        return np.maximum.reduceat(by_option, self.first)

    def follow(self, chosen: Integers, max_attempts: int) -> Followed:
        """`chosen` has the option to take in each state."""
        moves = self.moves[chosen]
        # One plan comes to few of all the states.
        met = np.sort(csgraph.breadth_first_order(moves, 0, return_predecessors=False))
        onward = moves[met][:, met].T
        is_free = self.is_free[met]
        weights = np.zeros(len(met))
        weights[0] = 1
        visits = np.zeros(len(met))
        stopped = np.zeros(len(met))
        for made in range(max_attempts + 1):
            for _ in range(self.most_free):
                free = weights * is_free
                if not free.any():
                    break
                visits += free
                weights += onward @ free - free
            # Those that are still free go round with no attempt, and are stuck.
            going_round = weights * is_free
            stopped += going_round
            weights -= going_round
            if weights.sum() < ALL_BUT_OVER:
                break
            if made == max_attempts:
                stopped += weights
                break
            visits += weights
            weights = onward @ weights
        # A run comes to an ending just once.
        stopped += visits * self.has_ended[met]
        return Followed(
            chosen,
            success=min(float(stopped @ self.is_good[met]), 1.0),
            visits=np.asarray(np.bincount(met, visits, len(chosen)), float),
            stopped=np.asarray(np.bincount(met, stopped, len(chosen)), float),
            lost=float(visits @ self.is_unexplored[met]),
        )
