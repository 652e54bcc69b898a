"""The best way through a scene, within its attempts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base import limits
from ..base.errors import TooLargeError
from ..engines.exact.best import Solution
from ..engines.exact.states import EMPTY
from ..engines.runs import Place, Runs
from ..scenes.choices import Choices, Planned
from ..scenes.loading import Scene

# A plan that comes this near to what no play can beat is the best.
AS_GOOD = 1e-10


class BestPlay:
    """`play` follows the best choices. `short_by` is the most that hurrying might add to its `success`."""

    def __init__(self, scene: Scene, max_attempts: int) -> None:
        self.scene, self.max_attempts = scene, max_attempts
        self._solve(counts_attempts=False)
        # The plan ran out of attempts. One that counts them needs each state once for every count.
        if self.short_by and self.solution.states.count * max_attempts <= limits.COUNTED_STATES:
            self._solve(counts_attempts=True)

    def _solve(self, counts_attempts: bool) -> None:
        try:
            self.solution = best = Solution(Choices(self.scene.play, counts_attempts), self.max_attempts)
        except TooLargeError as error:
            raise TooLargeError(
                f"This scene is too large for best play, with or without trials: it has {error.what}. "
                "Hold its values in a smaller range, or name some leads and helpers."
            ) from None
        found = best.decisions
        self.success, self.visits = found.walk(best.chosen, self.max_attempts)
        self.short_by = short if (short := float(best.best[0]) - self.success) > AS_GOOD else 0.0
        self._wish = np.where(best.chosen == found.first, EMPTY, found.choice[best.chosen])
        self.play = Planned(self.scene.play, self._wishes, counts_attempts)

    def _wishes(self, place: Place, runs: Runs) -> Iterator[tuple[Any, Runs]]:
        """Runs that are too unlikely to have been explored keep their habit."""
        states = self.solution.states.known(place, runs)
        for (wish,), group in runs.by([np.where(states == EMPTY, EMPTY, self._wish[states])]):
            yield None if wish == EMPTY else self.solution.choices[wish][0], group
