"""A few rules that do most of what the best plan does.

The states of each place are split into boxes, by one value at a time, and each box gets the one choice
that loses least there. Boxes never overlap, so the rules hold in any order.
"""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..chance.degrees import Floats, Integers
from ..chance.metrics import ROUNDING
from ..engines.runs import Column, Place
from ..scenes.consequences import HISTORY
from .best_play import BestPlay

MOST_RULES, MOST_SPLITS, MOST_VALUES = 6, 12, 3
# A rule must earn this share of the gain, or it is not worth remembering.
WORTH_A_RULE = 0.02
# Beyond a few visits a run is going round, and that must not drown out all the other states.
MOST_VISITS = 5
LEANING = 1e-4


class Box(NamedTuple):
    """The states of a place whose values are within `bounds`: the least and the most, or None."""

    place: Place
    bounds: Mapping[Column, tuple[int | None, int | None]]
    states: Integers
    choice: Any = None


class RuleFinder:
    def __init__(self, best: BestPlay) -> None:
        self.best, self.solution, self.found = best, best.solution, best.solution.decisions
        found, solution = self.found, self.solution
        self.loss = solution.best[found.owner] - solution.worth
        # An option that seems as good as the plan's may only put it off, so lean towards the plan's.
        self.loss = np.maximum(self.loss, LEANING * solution.worth)
        self.loss[solution.chosen] = 0
        # Where the plan leaves a habit that seems as good, the habit waits for ever, and loses it all.
        waits = found.first[(solution.chosen != found.first) & solution.is_as_good[found.first]]
        self.loss[waits] = solution.worth[waits]
        # One option may stand for several choices. This has a row for each such lot, and a 1 for each member.
        places = {each: place for place, each in enumerate(dict.fromkeys(chain(*solution.choices)))}
        pairs = [(lot, places[each]) for lot, members in enumerate(solution.choices) for each in members]
        rows, columns = np.reshape(pairs, (-1, 2)).T
        self.members = sparse.csr_array(
            (np.ones(len(pairs)), (rows, columns)), (len(solution.choices), len(places))
        )
        self.choices = list(places)
        self.habit, self.habit_visits = found.walk(found.first, best.max_attempts)

    def rules(self) -> list[Box]:
        deciding = np.flatnonzero(self.found.counts > 1)
        boxes = [Box(place, {}, states) for place, states in self.solution.states.by_place(deciding)]
        price, visits = WORTH_A_RULE * (self.best.success - self.habit), self.habit_visits
        kept, most = list[Box](), self.habit
        for _ in range(MOST_SPLITS if price > ROUNDING else 0):
            weights = np.minimum(visits + self.best.visits, MOST_VISITS)
            savings = [self._savings(box, weights) for box in boxes]
            totals = [each.sum(axis=0) for each in savings]
            order = np.argsort([-each.max() for each in totals], kind="stable")[:MOST_RULES]
            rules = [
                boxes[each]._replace(choice=self.choices[totals[each].round(12).argmax()])
                for each in order
                if totals[each].max() > ROUNDING
            ]
            success, visits = self.played(rules)
            if success - price * len(rules) / 2 > most:
                kept, most = rules, success - price * len(rules) / 2
            splits = [
                (saved - totals[each].max(), each, halves)
                for each, box in enumerate(boxes)
                for saved, halves in self._splits(box, savings[each])
            ]
            saved, each, halves = max(splits, key=lambda split: round(split[0], 12), default=(0, 0, []))
            if saved < ROUNDING or success > self.best.success - price / 2:
                break
            boxes[each : each + 1] = halves
        return self._pruned(kept, price)

    def _pruned(self, rules: list[Box], price: float) -> list[Box]:
        success = self.played(rules)[0]
        for rule in rules[::-1]:
            fewer = [each for each in rules if each is not rule]
            if (without := self.played(fewer)[0]) > success - price:
                rules, success = fewer, without
        return rules

    def _savings(self, box: Box, weights: Floats) -> Any:
        """For each state and choice, how much less it loses than the habit."""
        options, found = self.found.options_of(box.states), self.found
        owner = found.owner[options]
        saved = weights[owner] * (self.loss[found.first[owner]] - self.loss[options])
        rows = np.arange(len(box.states)).repeat(found.counts[box.states])
        shape = len(box.states), len(self.solution.choices)
        return sparse.csr_array((saved, (rows, found.choice[options])), shape) @ self.members

    def _splits(self, box: Box, savings: Any) -> Iterator[tuple[float, list[Box]]]:
        """For each value, the best place to cut the box in two, and what the halves would save."""
        for column, values in self.solution.states.columns.items():
            if column.name == HISTORY or len({*box.bounds, column}) > MOST_VALUES:
                continue
            distinct, row = np.unique(own := values[box.states], return_inverse=True)
            if len(distinct) > 1:
                by_value = sparse.csr_array((np.ones(len(own)), (row, np.arange(len(own))))) @ savings
                below = by_value.toarray().cumsum(axis=0)
                saved = sum(each.max(axis=1, initial=0) for each in (below[:-1], below[-1] - below[:-1]))
                cut = int(distinct[np.argmax(np.round(saved, 12))])
                least, most = box.bounds.get(column, (None, None))
                yield (
                    float(np.max(saved)),
                    [
                        Box(box.place, {**box.bounds, column: (least, cut)}, box.states[own <= cut]),
                        Box(box.place, {**box.bounds, column: (cut + 1, most)}, box.states[own > cut]),
                    ],
                )

    def taken(self, rule: Box) -> Integers:
        """The options that a rule takes: its choice, in those of its states that have it."""
        options = self.found.options_of(rule.states)
        has_it = np.array([rule.choice in each for each in self.solution.choices])
        return options[has_it[self.found.choice[options]]]  # type: ignore[no-any-return]

    def played(self, rules: list[Box]) -> tuple[float, Floats]:
        """The chance of success by these rules and otherwise by habit, and the visits to each state."""
        chosen = self.found.first.copy()
        for options in map(self.taken, rules):
            chosen[self.found.owner[options]] = options
        return self.found.walk(chosen, self.best.max_attempts)
