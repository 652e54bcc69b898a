"""The means of a scene's values and effects, under names that no other figure has."""

import math
from typing import TYPE_CHECKING, NamedTuple

from ..chance.distribution import Distribution
from ..chance.intervals import LUCK
from ..chance.metrics import FRAMES, OF_EFFECT, OF_VALUE

if TYPE_CHECKING:
    from ..questions.scene_result import SceneResult

# Baselines store these words.
ERROR_OF = "standard error of the "


class Mean(NamedTuple):
    """`error` is the standard error, which is 0 for an exact mean."""

    value: float
    error: float = 0.0

    def is_near(self, other: "Mean", tolerance: float = 0) -> bool:
        """Whether the two may really be within the tolerance of each other."""
        luck = LUCK * math.hypot(self.error, other.error)
        return abs(self.value - other.value) <= tolerance + luck


class MeanChange(NamedTuple):
    old: Mean
    new: Mean


def mean_with_error(spread: Distribution) -> Mean:
    if not spread.trials:
        return Mean(spread.mean)
    return Mean(spread.mean, error=spread.std / math.sqrt(spread.trials))


def means_of(result: "SceneResult") -> dict[str, Mean]:
    means = {}
    if result.trials:
        for name, spread in result.values.items():
            means[OF_VALUE + name] = mean_with_error(spread)
        for name, spread in result.effects.items():
            means[OF_EFFECT + name] = mean_with_error(spread)
        return means
    # An exact mean is far quicker than its distribution.
    for name, mean in result.value_means().items():
        if name != FRAMES.name:  # the frames are a figure of their own
            means[OF_VALUE + name] = Mean(mean)
    for name, mean in result.effect_means().items():
        means[OF_EFFECT + name] = Mean(mean)
    return means


def mean_changes(old: "SceneResult", new: "SceneResult") -> dict[str, MeanChange]:
    """Each mean of one scene under two rule sets, but for a value that one lacks."""
    before = means_of(old)
    after = means_of(new)
    changes = {}
    for name in before | after:
        was = before.get(name) or _unlisted(old, name)
        now = after.get(name) or _unlisted(new, name)
        if was and now:
            changes[name] = MeanChange(was, now)
    return changes


def _unlisted(result: "SceneResult", name: str) -> Mean | None:
    """A result lists no effect that cannot happen, and no value that cannot change."""
    if name.startswith(OF_EFFECT):
        return Mean(0.0)
    label = name.removeprefix(OF_VALUE)
    if label in result.values:
        return mean_with_error(result.values[label])
    return None
