"""The chance of success after each of some small changes to a scene.

Sampled, each gets a few trials first, and the rest only if it is still in doubt.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..base.errors import SpacerError
from ..base.progress import progress, tracked
from ..chance.intervals import LUCK, Measured, Z
from ..chance.metrics import NOTICEABLE
from ..engines.sampling import Sampling
from ..questions.play_scene import Manner
from ..questions.scene_result import SceneResult
from .nudges import Nudge

# With fewer trials than this, a second play would cost more than it saves.
LEAST_FIRST_TRIALS = 5_000
FIRST_SHARE = 0.1


class Tried(NamedTuple):
    nudge: Nudge
    success: Measured
    notes: list[str]
    is_cut_off: bool


def weighed(
    before: SceneResult, nudges: Sequence[Nudge], how: Manner
) -> tuple[list[Tried], list[Nudge]]:
    """Those that could be played, and those that could not."""
    if not before.sampling:
        return _tried(before, nudges, how)
    first, later = _in_two_parts(before.sampling)
    with progress("Trying changes", 2 if later else 1) as advance:
        tried, refused = _tried(before, nudges, how._replace(sampling=first))
        if not later:
            return tried, refused
        advance(1)
        doubtful = [each.nudge for each in tried if _is_in_doubt(each, tried, before)]
        again, refused_later = _tried(before, doubtful, how._replace(sampling=later))
    more = {each.nudge.words: each.success for each in again}
    kept = [
        _with_more(each, more.get(each.nudge.words))
        for each in tried
        if each.nudge not in refused_later
    ]
    return kept, refused + refused_later


def _in_two_parts(sampling: Sampling) -> tuple[Sampling, Sampling | None]:
    """Each has dice of its own, and so has the scene as it stands."""
    first = sampling._replace(seed=sampling.seed ^ 1)
    few = max(LEAST_FIRST_TRIALS, int(FIRST_SHARE * sampling.trials))
    if 4 * few > sampling.trials:
        return first, None
    later = sampling._replace(seed=sampling.seed ^ 2, trials=sampling.trials - few)
    return first._replace(trials=few), later


def _tried(
    before: SceneResult, nudges: Sequence[Nudge], how: Manner
) -> tuple[list[Tried], list[Nudge]]:
    tried = []
    refused = []
    with tracked(nudges, "Trying changes") as queue:
        for nudge in queue:
            after = played_with(nudge, before, how)
            if after is None:
                refused.append(nudge)
                continue
            tried.append(
                Tried(nudge, after.measured, after.notes_on_play, after.cut_off)
            )
    return tried, refused


def played_with(nudge: Nudge, before: SceneResult, how: Manner) -> SceneResult | None:
    """None if the scene cannot be played so."""
    try:
        return how.result(before.scene, nudge.settings)
    except SpacerError:
        return None


def _is_in_doubt(one: Tried, tried: Sequence[Tried], before: SceneResult) -> bool:
    """Whether it may matter, and might be nothing or change places with another."""
    low, high = one.success.change_from(before.measured, LUCK)
    if max(-low, high) < NOTICEABLE:
        return False
    if low <= 0 <= high:
        return True
    least, most = _size(one, before)
    others = [_size(each, before) for each in tried if each is not one]
    return any(
        other_least <= most and least <= other_most
        for other_least, other_most in others
    )


def _size(one: Tried, before: SceneResult) -> tuple[float, float]:
    """The least and the most that it moves success, whichever way."""
    low, high = one.success.change_from(before.measured, Z)
    return max(low, -high, 0), max(-low, high)


def _with_more(one: Tried, more: Measured | None) -> Tried:
    return one._replace(success=one.success.with_more(more)) if more else one
