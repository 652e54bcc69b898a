"""A scene's program worked out exactly, with the final values of its columns."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...base import limits
from ...chance.degrees import Floats, Integers
from ..program.interpreter import Interpreter, Policy
from ..program.program import Program
from ..runs import Column, Outcome, Values
from .chain import ALL_BUT_OVER, Chain
from .moves import NEGLIGIBLE, attempt_from
from .states import Truths, too_large


class Spread(NamedTuple):
    """Values of one column, the states that they stand in, and their weights."""

    values: Values
    states: Integers
    weights: Floats

    def where(self, holds: Truths) -> "Spread":
        return Spread(self.values[holds], self.states[holds], self.weights[holds])


class Gains(NamedTuple):
    """Moves of the chain, each with what it adds to a count."""

    added: Integers
    sources: Integers
    targets: Integers
    chances: Floats


class Worked:
    """A count is no part of the state, so the moves are played again for it when it is
    asked for.
    """

    def __init__(self, program: Program, policy: Policy, max_attempts: int) -> None:
        self.program = program
        self.policy = policy
        self.chain = Chain(Interpreter(program.counting(None), policy), max_attempts)

    def outcome(self) -> Outcome:
        return Outcome(
            places=self.chain.places,
            events=dict(self.chain.events),
            totals=self._totals,
            mean=self._mean,
            details=self._details,
            moves=self.chain.moves,
        )

    def _details(self) -> Mapping[Hashable, float]:
        interpreter = Interpreter(self.program.detailed, self.policy)
        return dict(Chain(interpreter, self.chain.max_attempts).events)

    def _mean(self, column: Column) -> float:
        """A count's mean is what each move adds, times how often it is made, so it
        needs no second walk.
        """
        chain = self.chain
        if column in chain.states.columns:
            return float(
                chain.states.columns[column][: len(chain.stopped)] @ chain.stopped
            )
        mean = float(self.program.starting.get(column, 0))
        for gains in self._gains(column):
            mean += float(gains.added @ (gains.chances * chain.visits[gains.sources]))
        return mean

    def _totals(self, column: Column) -> Mapping[str, Mapping[int, float]]:
        states = self.chain.states
        endings = [place.ending for place in states.places]
        totals: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for spread in self._stopped(column):
            # A value and a place are written as one number, so that one sort groups
            # them.
            pairs = (
                spread.values.astype(np.int64) * len(endings)
                + states.place[spread.states]
            )
            distinct, which = np.unique(pairs, return_inverse=True)
            weights = np.bincount(which, spread.weights)
            for pair, weight in zip(distinct.tolist(), weights.tolist(), strict=True):
                value, place = divmod(pair, len(endings))
                totals[endings[place]][value] += weight
        return totals

    def _stopped(self, column: Column) -> Iterator[Spread]:
        chain = self.chain
        if column in chain.states.columns:
            stopped = np.flatnonzero(chain.stopped)
            yield Spread(
                chain.states.columns[column][stopped], stopped, chain.stopped[stopped]
            )
        else:
            yield from self._counted(column)

    def _gains(self, column: Column) -> Iterator[Gains]:
        interpreter = Interpreter(self.program.counting(column), self.policy)
        for attempted in attempt_from(
            self.chain.states, interpreter, self.chain.played
        ):
            yield Gains(
                np.concatenate([each.read(column) for each in attempted.runs]),
                attempted.states[attempted.origins],
                attempted.targets,
                attempted.chances,
            )

    def _counted(self, column: Column) -> Iterator[Spread]:
        """A second walk, with a row of weights for each count so far.

        It gives what stops each time.
        """
        chain = self.chain
        too_wide = too_large(f"too many ways to come to each total of {column.name}")
        if chain.moves > limits.COUNTED_MOVES:
            raise too_wide
        gains = Gains(*map(np.concatenate, zip(*self._gains(column), strict=True)))
        amounts, amount_of_move = np.unique(gains.added, return_inverse=True)
        size = chain.states.count
        if len(amounts) * size > limits.SCENE_VALUES:
            raise too_wide
        # The matrices of the moves that add each amount stand side by side.
        columns = amount_of_move * size + gains.targets
        moves = sparse.csr_array(
            (gains.chances, (gains.sources, columns)), (size, len(amounts) * size)
        )
        going = Spread(
            np.array([self.program.starting.get(column, 0)]), np.array([0]), np.ones(1)
        )
        has_ended = chain.states.have_ended()
        work = 0.0
        for _ in range(chain.max_attempts + 1):
            steps = len(going.weights) * moves.nnz / len(chain.played)
            work += steps
            if steps > 3 * limits.COUNTED_MOVES or work > 50 * limits.COUNTED_MOVES:
                raise too_wide
            after = _moved(going, moves, amounts, column.name)
            is_over = has_ended[after.states]
            yield after.where(is_over)
            going = after.where(~is_over & (after.weights >= NEGLIGIBLE))
            if going.weights.sum() < ALL_BUT_OVER:
                return
        yield going


def _moved(
    going: Spread, moves: sparse.csr_array, amounts: Integers, name: str
) -> Spread:
    size = moves.shape[0]
    distinct, rows = np.unique(going.values, return_inverse=True)
    by_count = sparse.csr_array(
        (going.weights, (rows, going.states)), (len(distinct), size)
    )
    after = (by_count @ moves).tocoo()
    amount, states = np.divmod(after.col, size)
    counts = distinct[after.row] + amounts[amount]
    limits.require(np.abs(counts).max(), limits.NUMBER, name, "Use smaller numbers.")
    # Building a matrix adds up the weights that have come to the same count and state.
    lowest = int(counts.min())
    shape = int(counts.max()) - lowest + 1, size
    merged = sparse.csr_array((after.data, (counts - lowest, states)), shape).tocoo()
    return Spread(merged.row + lowest, merged.col, merged.data)
