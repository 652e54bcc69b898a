"""The order in which to work back through the states."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...chance.degrees import Integers


class Layer(NamedTuple):
    """States that lead only to later layers or, if it `has_loops`, to each other."""

    states: Integers
    has_loops: bool


def ranges_from(starts: Integers, counts: Integers) -> Integers:
    """So many numbers from each start, end to end.

    It shifts one long range to meet each start.
    """
    shifts: Integers = (starts - counts.cumsum() + counts).repeat(counts)
    return shifts + np.arange(len(shifts))


def layers_of(links: sparse.csr_array) -> list[Layer]:
    """`links` joins each state to all that may follow it."""
    # States that can all come round to each other are one loop, and so is a state on
    # its own.
    count, loop = csgraph.connected_components(links, connection="strong")
    members = sparse.csr_array((np.ones(len(loop), bool), (loop, np.arange(len(loop)))))
    targets = loop.take(links.indices, mode="wrap")
    is_inside = loop.repeat(np.diff(links.indptr)) == targets
    inside = np.bincount(targets[is_inside], minlength=count)
    # A loop is ready once every other that leads to it has its layer.
    waits_for = np.bincount(targets, minlength=count) - inside
    ready = np.flatnonzero(waits_for == 0)
    last_place = np.empty(count, np.intp)
    layers = []
    while len(ready):
        states = np.sort(members.indices[_entries_in(members, ready)])
        layers.append(Layer(states, bool(inside[ready].any())))
        later = targets[_entries_in(links, states)].astype(np.intp)
        np.subtract.at(waits_for, later, 1)
        ready = later[waits_for[later] == 0]
        # Of repeats, keep the last.
        last_place[ready] = np.arange(len(ready))
        ready = ready[last_place[ready] == np.arange(len(ready))]
    return layers


def _entries_in(matrix: sparse.csr_array, rows: Integers) -> Integers:
    starts = matrix.indptr[rows]
    return ranges_from(starts, matrix.indptr[rows + 1] - starts)
