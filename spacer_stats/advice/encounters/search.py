"""The search for the highest value that leaves a wanted chance.

It takes it that success falls as the value rises, and refuses if it sees otherwise.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ...base.errors import SpacerError
from ...base.words import apart
from ...chance.intervals import Measured, Z
from ...chance.metrics import NOTICEABLE, ROUNDING

# A first look settles a value only from so many standard errors, since many are taken.
FIRST_LOOK_Z = 3
# Plays some values, with a first look or else closely, and gives the chance of each.
Measure = Callable[[Sequence[int], bool], Mapping[int, Measured]]


class Answer(NamedTuple):
    """`sure` is the highest value that surely has the chance, if any does.

    Those above it that are too `close` to call come next, up to one that `falls_short`.
    """

    sure: int | None
    close: list[int]
    falls_short: int | None

    @property
    def is_past_the_top(self) -> bool:
        """Whether the answer may lie above every value."""
        return self.sure is not None and self.falls_short is None

    @property
    def is_below_the_bottom(self) -> bool:
        return self.sure is None and not self.close

    @property
    def is_too_close(self) -> bool:
        return bool(self.close) and not self.is_past_the_top

    @property
    def values(self) -> list[int]:
        """Those that its words speak of."""
        if self.is_below_the_bottom:
            assert self.falls_short is not None
            return [self.falls_short]
        if self.sure is None:
            return self.close
        if self.is_past_the_top:
            return [self.sure]
        return [self.sure, *self.close]

    def __str__(self) -> str:
        if self.is_below_the_bottom:
            return f"not even {self.falls_short}"
        if self.is_past_the_top:
            return f"{self.sure} or more"
        if self.sure is None:
            if self.falls_short is None:
                return "too close"
            return f"{self.close[-1]} at most"
        if not self.close:
            return str(self.sure)
        between = "or" if len(self.close) == 1 else "to"
        return f"{self.sure} {between} {self.close[-1]}"


class Search:
    """`values` rise. For each chance, it tries so many of them `at_once`."""

    def __init__(
        self, key: str, values: Sequence[int], measure: Measure, at_once: int
    ) -> None:
        self.key = key
        self.values = values
        self.measure = measure
        self.at_once = at_once
        self.found: dict[int, Measured] = {}
        self.seen_closely: set[int] = set()

    def answers(self, wanted: Collection[float]) -> list[Answer]:
        while True:
            in_doubt = [self.answer(chance).close for chance in wanted]
            unseen = self._picked(in_doubt, but=self.found)
            if unseen:
                self._try(unseen, closely=False)
            elif some := self._picked(in_doubt, but=self.seen_closely):
                self._try(some, closely=True)
            else:
                break
        answers = [self.answer(chance) for chance in wanted]
        # Were success to rise, a search that went down would never have seen it.
        top = self.values[-1]
        if top not in self.found and any(each.sure is None for each in answers):
            self._try([top], closely=False)
        return answers

    def answer(self, wanted: float) -> Answer:
        """As far as is known."""
        sure = None
        for value in sorted(self.found):
            least, _ = self._interval(value)
            if least >= wanted - ROUNDING:
                sure = value
        close: list[int] = []
        for value in self.values:
            if sure is not None and value <= sure:
                continue
            if value in self.found and self._interval(value)[1] < wanted - ROUNDING:
                return Answer(sure, close, falls_short=value)
            close.append(value)
        return Answer(sure, close, falls_short=None)

    def _interval(self, value: int) -> tuple[float, float]:
        z = Z if value in self.seen_closely else FIRST_LOOK_Z
        return self.found[value].interval(z)

    def _picked(self, in_doubt: list[list[int]], but: Collection[int]) -> list[int]:
        """From each list, some values that part it evenly."""
        picked = set()
        for values in in_doubt:
            left = [each for each in values if each not in but]
            count = min(self.at_once, len(left))
            for place in range(1, count + 1):
                picked.add(left[place * len(left) // (count + 1)])
        return sorted(picked)

    def _try(self, values: Sequence[int], closely: bool) -> None:
        for value, chance in self.measure(values, closely).items():
            before = self.found.get(value)
            if before and before.trials and chance.trials:
                chance = before.with_more(chance)
            self.found[value] = chance
            if closely or not chance.trials:
                self.seen_closely.add(value)
        self._require_a_fall()

    def _require_a_fall(self) -> None:
        for lower, higher in combinations(sorted(self.found), 2):
            old = self.found[lower]
            new = self.found[higher]
            if new.chance > old.chance + NOTICEABLE and new.differs_from(old):
                before, after = apart(old.chance, new.chance, decimals=0)
                raise SpacerError(
                    f"A higher {self.key} must make it harder, but success rises from "
                    f"{before} at {lower} to {after} at {higher}. To see every value, "
                    "tune it."
                )
