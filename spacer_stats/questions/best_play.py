"""The best way through a scene, within its attempts."""

from ..base import limits
from ..base.errors import TooLargeError
from ..engines.exact.best import BestChoices, Solution
from ..engines.program.program import Program
from ..scenes.consequences import ATTEMPTS_MADE
from ..scenes.scene import Scene

# A plan that comes this near to what no play can beat is the best.
AS_GOOD = 1e-10


class BestPlay:
    """`policy` makes the best choices in `program`.

    Hurrying might add `short_by` to its `success`.
    """

    def __init__(self, scene: Scene, max_attempts: int) -> None:
        self.max_attempts = max_attempts
        self._solve(scene.script.program)
        while (roomier := self._with_room(scene)) is not scene:
            scene = roomier
            self._solve(scene.script.program)
        self.scene = scene
        # A plan that ran out of attempts does better by counting them, which needs
        # each state once for every count.
        counted_states = self.solution.states.count * max_attempts
        if self.short_by and counted_states <= limits.COUNTED_STATES:
            self._solve(scene.script.program.remembering(ATTEMPTS_MADE))
        self.policy = BestChoices(self.solution)

    def _with_room(self, scene: Scene) -> Scene:
        return scene.with_room_for(self.solution.states.places, self.program)

    def _solve(self, program: Program) -> None:
        try:
            self.solution = Solution(program.for_a_search, self.max_attempts)
        except TooLargeError as error:
            raise TooLargeError(
                "This scene is too large for best play, with or without trials: "
                f"it has {error.what}. "
                "Hold its values in a smaller range, or name some leads and helpers. "
                "A fight must be of a few fighters, with few hit points."
            ) from None
        self.program = program
        followed = self.solution.decisions.follow(
            self.solution.chosen, self.max_attempts
        )
        self.success = followed.success
        self.visits = followed.visits
        shortfall = float(self.solution.best[0]) - self.success
        self.short_by = shortfall if shortfall > AS_GOOD else 0.0
