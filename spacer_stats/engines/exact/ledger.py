"""What the search has found, written down in the order of the states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...chance.degrees import Integers
from ..runs import Values
from .growing import GrowingMatrix, put

NO_LOT = -1


class Explored(NamedTuple):
    """The rows of some states, and of their options, as `Decisions` has them.

    `links` joins each state to all that may follow it, whatever the option.
    """

    states: Integers
    links: sparse.csr_array
    moves: sparse.csr_array
    owner: Integers
    choice: Integers


class Ledger:
    """States are explored a place at a time, and sorted an attempt at a time.

    To sort them all at the end would take three times the memory.
    """

    def __init__(self) -> None:
        self.unsorted: list[Explored] = []
        self._links = GrowingMatrix(bool)
        self._moves = GrowingMatrix(float)
        self._owner: Values = np.zeros(0, np.int32)
        self._choice: Values = np.zeros(0, np.int32)

    def settle(self, stop: int, states: int) -> None:
        """Of all the `states`, those before `stop` will be explored no further."""
        self._write(stop, states)
        self.unsorted = []

    def so_far(self, states: int) -> Explored:
        """Every state. It is good only until the ledger is next used."""
        settled_states = self._links.rows
        settled_options = self._moves.rows
        self._write(states, states)
        options = self._moves.rows
        everything = Explored(
            states=np.arange(states),
            links=self._links.view(states),
            moves=self._moves.view(states),
            owner=self._owner[:options],
            choice=self._choice[:options],
        )
        # The search may go on from those that wait.
        self._links.rows = settled_states
        self._moves.rows = settled_options
        return everything

    def _write(self, stop: int, states: int) -> None:
        start = self._links.rows
        is_explored = np.zeros(stop - start, bool)
        for each in self.unsorted:
            is_explored[each.states - start] = True
        last = start + np.flatnonzero(~is_explored)
        batches = [*self.unsorted, _leading_nowhere(last)]

        state_order = np.concatenate([each.states for each in batches]).argsort()
        links = [each.links for each in batches]
        self._links.append(_stacked(links, states)[state_order])

        owner = np.concatenate([each.owner for each in batches])
        choice = np.concatenate([each.choice for each in batches])
        option_order = owner.argsort(kind="stable")
        put(self._owner, self._moves.rows, owner[option_order])
        put(self._choice, self._moves.rows, choice[option_order])
        moves = [each.moves for each in batches]
        self._moves.append(_stacked(moves, states)[option_order])


def _leading_nowhere(states: Integers) -> Explored:
    """States that have ended, or that nobody has explored."""
    shape = len(states), 1
    return Explored(
        states,
        links=sparse.csr_array(shape, dtype=bool),
        moves=sparse.csr_array(shape),
        owner=states,
        choice=np.full(len(states), NO_LOT),
    )


def _stacked(matrices: Sequence[sparse.csr_array], columns: int) -> sparse.csr_array:
    for each in matrices:
        each.resize((each.shape[0], columns))
    return sparse.vstack(matrices, "csr")
