"""A few rules that do most of what best play does.

The states of each occasion are split into boxes, by one sign at a time, and each box
gets the one choice that loses least there. No state has two rules that can be followed,
so they hold in any order.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...chance.degrees import Floats, Integers
from ...chance.metrics import ROUNDING
from .best import Solution
from .decisions import Followed
from .signs import Between, Sign, Tests, passing, simplest

MOST_RULES = 6
MOST_SPLITS = 12
MOST_TESTS = 3
# A rule must earn this share of the gain, or it is not worth remembering.
WORTH_A_RULE = 0.02
# Beyond a few visits a run is going round, and that must not drown out all the other
# states.
MOST_VISITS = 5
LEANING = 1e-4
# The search cannot vouch for play that leaves its states more often than this.
MOST_LOST = 1e-8


class Occasion(NamedTuple):
    """States that a player tells apart only by the `signs`."""

    name: Hashable
    states: Integers
    signs: Sequence[Sign]


class Box(NamedTuple):
    """The states of an occasion that pass the `tests`."""

    occasion: Occasion
    tests: Tests
    states: Integers
    choice: Hashable = None


class Savings(NamedTuple):
    """For some states, how much less each choice loses than the habit."""

    states: Integers
    by_choice: sparse.csr_array


class Split(NamedTuple):
    """A way to cut a box in two, after a sign's value of `cut`.

    Its `merit` is how much more the halves would save, times the sign's appeal.
    """

    merit: float
    box: int
    sign: Sign
    cut: int


class RuleFinder:
    """`lots` has the solution's lots, with each choice as a rule would name it."""

    def __init__(
        self,
        solution: Solution,
        lots: Sequence[tuple[Hashable, ...]],
        max_attempts: int,
    ) -> None:
        self.solution = solution
        self.found = solution.decisions
        self.lots = lots
        self.max_attempts = max_attempts
        self.habit = self.found.follow(self.found.first, max_attempts)
        self._choices = list(dict.fromkeys(choice for lot in lots for choice in lot))
        self._members = _members(lots, self._choices)
        self._loss = _losses(solution)

    def rules(
        self, occasions: Sequence[Occasion], habit: float, best: float, visits: Floats
    ) -> tuple[list[Box], Followed]:
        """The rules, and play by them.

        `habit` and `best` are the chances of success, and `visits` are best play's.
        """
        price = WORTH_A_RULE * (best - habit)
        kept: list[Box] = []
        by_those_kept = self.habit
        if price <= ROUNDING:
            return kept, by_those_kept
        boxes = [Box(each, {}, each.states) for each in occasions]
        highest_score = habit
        followed = self.habit
        for _ in range(MOST_SPLITS):
            weights = np.minimum(followed.visits + visits, MOST_VISITS)
            savings = [self._savings(box, weights) for box in boxes]
            rules = self._best_rules(boxes, savings)
            followed = self._followed(rules, followed)
            score = _sure_success(followed) - price * len(rules) / 2
            if score > highest_score:
                kept = rules
                by_those_kept = followed
                highest_score = score
            if followed.success > best - price / 2:
                break
            split = self._best_split(boxes, savings)
            if split is None:
                break
            boxes[split.box : split.box + 1] = self._halves(boxes[split.box], split)
        kept, followed = self._without_idle_rules(kept, by_those_kept, price)
        return list(map(self._in_fewest_words, kept)), followed

    def times(self, rule: Box, followed: Followed) -> float:
        """How often in a run it overrules the habit."""
        overruled = followed.chosen[rule.states] != self.found.first[rule.states]
        return float(followed.visits[rule.states] @ overruled)

    def _taken(self, choice: Hashable, states: Integers) -> Integers:
        """The options that are this choice, in those of the states that have it."""
        options = self.found.options_of(states)
        has_it = np.array([choice in lot for lot in self.lots])
        taken: Integers = options[has_it[self.found.choice[options]]]
        return taken

    def _followed(self, rules: list[Box], before: Followed) -> Followed:
        """Play by these rules, and otherwise by habit. It may be just as `before`."""
        chosen = self.found.first.copy()
        for rule in rules:
            options = self._taken(rule.choice, rule.states)
            chosen[self.found.owner[options]] = options
        if np.array_equal(chosen, before.chosen):
            return before
        return self.found.follow(chosen, self.max_attempts)

    # Choosing the boxes.

    def _savings(self, box: Box, weights: Floats) -> Savings:
        found = self.found
        # Play comes to few of all the states, and the others save nothing.
        states = box.states[weights[box.states] > 0]
        options = found.options_of(states)
        owner = found.owner[options]
        saved = weights[owner] * (self._loss[found.first[owner]] - self._loss[options])
        rows = np.arange(len(states)).repeat(found.counts[states])
        by_lot = sparse.csr_array(
            (saved, (rows, found.choice[options])), (len(states), len(self.lots))
        )
        return Savings(states, by_lot @ self._members)

    def _best_rules(self, boxes: list[Box], savings: list[Savings]) -> list[Box]:
        """The boxes that save most, each with the choice that does it."""
        totals = [each.by_choice.sum(axis=0) for each in savings]
        order = np.argsort([-each.max() for each in totals], kind="stable")[:MOST_RULES]
        return [
            boxes[index]._replace(
                choice=self._choices[totals[index].round(12).argmax()]
            )
            for index in order
            if totals[index].max() > ROUNDING
        ]

    def _best_split(self, boxes: list[Box], savings: list[Savings]) -> Split | None:
        splits: list[Split] = []
        for index, box in enumerate(boxes):
            if (savings[index].by_choice.data > 0).any():
                splits += self._splits(index, box, savings[index])
        useful = [each for each in splits if each.merit >= ROUNDING]
        return max(useful, key=lambda each: round(each.merit, 12), default=None)

    def _splits(self, index: int, box: Box, savings: Savings) -> Iterator[Split]:
        """For each sign, the best place to cut the box in two."""
        as_a_whole = savings.by_choice.sum(axis=0).max(initial=0)
        for sign in box.occasion.signs:
            if len({*box.tests, sign}) > MOST_TESTS:
                continue
            seen = sign.seen_in(self.solution.states, savings.states)
            distinct, row = np.unique(seen.values[seen.is_there], return_inverse=True)
            if len(distinct) <= 1:
                continue
            has_value = sparse.csr_array(
                (np.ones(len(row)), (row, np.flatnonzero(seen.is_there))),
                (len(distinct), len(savings.states)),
            )
            so_far = (has_value @ savings.by_choice).toarray().cumsum(axis=0)
            below = so_far[:-1]
            above = so_far[-1] - below
            saved = below.max(axis=1, initial=0) + above.max(axis=1, initial=0)
            cut = int(distinct[np.argmax(saved.round(12))])
            yield Split(sign.appeal * float(saved.max() - as_a_whole), index, sign, cut)

    def _halves(self, box: Box, split: Split) -> list[Box]:
        whole = box.tests.get(split.sign, Between())
        halves = []
        for span in (
            whole._replace(most=split.cut),
            whole._replace(least=split.cut + 1),
        ):
            states = passing({split.sign: span}, self.solution.states, box.states)
            halves.append(Box(box.occasion, {**box.tests, split.sign: span}, states))
        return halves

    def _without_idle_rules(
        self, rules: list[Box], followed: Followed, price: float
    ) -> tuple[list[Box], Followed]:
        for rule in rules[::-1]:
            fewer = [each for each in rules if each is not rule]
            without = self._followed(fewer, followed) if fewer else self.habit
            if _sure_success(without) > followed.success - price:
                rules = fewer
                followed = without
        return rules, followed

    def _in_fewest_words(self, rule: Box) -> Box:
        """The same rule, in just the states where its choice is open."""
        states = self.solution.states
        is_open = self.found.owner[self._taken(rule.choice, rule.occasion.states)]
        tests = simplest(rule.tests, states, is_open)
        return rule._replace(tests=tests, states=passing(tests, states, is_open))


def _sure_success(followed: Followed) -> float:
    """Rules whose figures cannot be known are worth nothing."""
    return followed.success if followed.lost <= MOST_LOST else 0.0


def _members(
    lots: Sequence[tuple[Hashable, ...]], choices: list[Hashable]
) -> sparse.csr_array:
    """One option may stand for several choices.

    A row for each lot has a 1 for each choice in it.
    """
    index_of = {choice: index for index, choice in enumerate(choices)}
    rows = [row for row, lot in enumerate(lots) for _ in lot]
    columns = [index_of[choice] for lot in lots for choice in lot]
    return sparse.csr_array(
        (np.ones(len(rows)), (rows, columns)), (len(lots), len(choices))
    )


def _losses(solution: Solution) -> Floats:
    """For each option, how much worse it is than best play's."""
    found = solution.decisions
    loss = solution.best[found.owner] - solution.worth
    # An option that seems as good as the plan's may only put it off, so lean towards
    # the plan's.
    loss = np.maximum(loss, LEANING * solution.worth)
    loss[solution.chosen] = 0
    # Where the plan leaves a habit that seems as good, the habit waits for ever, and
    # loses it all.
    waits = found.first[
        (solution.chosen != found.first) & solution.is_as_good[found.first]
    ]
    loss[waits] = solution.worth[waits]
    return loss
