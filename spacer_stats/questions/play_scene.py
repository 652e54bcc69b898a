"""Playing a scene: exactly if it can be, and otherwise by sampling."""

from collections.abc import Mapping
from contextlib import suppress
from inspect import signature
from typing import Any, NamedTuple, Self

from ..base import inputs, limits
from ..base.errors import SpacerError, TooLargeError, shown, unknown
from ..base.files import PathLike
from ..base.words import counted
from ..checks.consequences import MAX_ATTEMPTS
from ..engines.exact.states import at_most
from ..engines.sampling import Sampling
from ..rules import RulesLike
from ..scenes.keywords import BEST, HABIT
from ..scenes.loading import PartyLike, load_scene
from ..scenes.scene import Scene
from .play_out import attempts_allowed
from .scene_notes import within
from .scene_result import SceneResult

# They put any chance within about 0.3 points.
USUAL_TRIALS = 100_000


def play_scene(
    scene: PathLike | Scene,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    play: str = HABIT,
    max_attempts: int = MAX_ATTEMPTS,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    exact: bool = False,
) -> SceneResult:
    """Play a party through a scene.

    It is exact unless you give `trials` or `precision`, or it is too large. One that is
    too large is played 100,000 times, which puts each chance within about 0.3 points,
    and the result says so. A scene with a fight counts as too large much sooner.

    Args:
        scene: The scene's file, or a `Scene` from `load_scene`.
        rules: A rule set in place of the scene's own.
        party: A party's file, or a list of characters, in place of the scene's own.
        play: By "habit", the players take the first choice that is open, and send the
            team that is likeliest to succeed at the next roll. With "best" they make
            every choice for the best chance of a good ending, and the result has a
            `plan`. Best play is refused for a scene that is too large, even with
            `trials`.
        max_attempts: The most attempts in the whole scene. What is still going then is
            `unresolved`. A round counts as one, and so does a step that rolls nothing.
        trials: Roll this many runs, in place of working out every one.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll. By default all of them, up to 4.
        exact: True insists on the exact answer, and is refused past the limits.

    Returns:
        A `SceneResult`. Print it for a summary, or draw it with `plots.endings`,
        `plots.frames`, `plots.characters` or `plots.fights`.

    Example:
        >>> import spacer_stats as ss
        >>> run = ss.play_scene("reports/scenes/escape.toml")
        >>> round(run.success, 3), round(run.out["Pim"], 2)
        (0.862, 0.12)
    """
    how = Manner.of(
        play=play,
        max_attempts=max_attempts,
        trials=trials,
        precision=precision,
        seed=seed,
        threads=threads,
        exact=exact,
    )
    return how.result(load_scene(scene, rules=rules, party=party))


class Manner(NamedTuple):
    """How to play some scenes.

    With no `sampling`, the `fallback` is for any that has more than `most_states`.
    """

    sampling: Sampling | None = None
    max_attempts: int = MAX_ATTEMPTS
    play: str = HABIT
    fallback: Sampling | None = None
    most_states: int = limits.SCENE_STATES

    @classmethod
    def of(
        cls,
        *,
        play: str = HABIT,
        max_attempts: int = MAX_ATTEMPTS,
        trials: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
        exact: bool = False,
        **others: object,
    ) -> Self:
        """From the arguments of `play_scene`, which other questions pass on unread."""
        if others:
            _, *options = signature(play_scene).parameters
            raise unknown("argument", next(iter(others)), options)
        if exact not in (True, False):
            raise SpacerError(f"exact is True or False, not {shown(exact)}.")
        sampling = Sampling.of(trials, precision, seed, threads, USUAL_TRIALS)
        is_asked = trials is not None or precision is not None
        if is_asked and exact:
            raise SpacerError("An exact answer has no trials. Give one or the other.")
        return cls(
            sampling=sampling if is_asked else None,
            max_attempts=attempts_allowed(max_attempts),
            play=inputs.named(play, (HABIT, BEST), "way to play"),
            fallback=None if is_asked or exact else sampling,
        )

    @classmethod
    def quick(cls, seed: int, trials: int = USUAL_TRIALS, play: str = HABIT) -> Self:
        """For a page or a panel, where somebody waits."""
        fallback = Sampling.of(min(trials, USUAL_TRIALS), None, seed, None, 1)
        return cls(play=play, fallback=fallback, most_states=limits.QUICK_STATES)

    def result(
        self, scene: Scene, change: Mapping[str, Any] | None = None
    ) -> SceneResult:
        scene = load_scene(scene, change)
        # Best play tries every state, so sampling would not spare it that.
        has_to_search = self.play == BEST and scene.script.has_choices
        if self.sampling or not self.fallback or has_to_search:
            return SceneResult(scene, self.sampling, self.max_attempts, self.play)
        # A fight's states are slow to work out, and one can be minutes from its limit.
        most = limits.QUICK_STATES if scene.script.fights else self.most_states
        with suppress(TooLargeError), at_most(most):
            return SceneResult(scene, None, self.max_attempts, self.play)
        result = SceneResult(scene, self.fallback, self.max_attempts, self.play)
        result.is_too_large = True
        return result

    def like(self, result: SceneResult) -> Self:
        """For changes to that scene, which would be too large if it was."""
        return self._replace(sampling=result.sampling)

    @property
    def note(self) -> str:
        if self.play != BEST:
            return ""
        return f"With best play{within(self.max_attempts)}."

    @property
    def cut_off_note(self) -> str:
        attempts = counted(self.max_attempts, "attempt")
        return f"Only what happens within {attempts} counts."
