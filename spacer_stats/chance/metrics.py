"""What a figure is. Nothing else decides whether a number reads as a percentage."""

from collections.abc import Iterable
from typing import NamedTuple

from ..base.words import capitalised, number, percent, points, spoken
from .curves import ON_CURVE

# The units.
CHANCE = "chance"
POINTS = "points"  # a change in a chance
AVERAGE = "average"
DIFFICULTY = "difficulty"
SETTING = "setting"  # no figure, but a column with a setting's values, as an axis

# How the name of a scene's average starts, since a counter may share a name with an
# ending or an effect. Baselines store these words.
OF_VALUE = "mean of "
OF_EFFECT = "mean of the effect "

# Two chances closer than this differ only by rounding error.
ROUNDING = 1e-12
# A smaller difference than this would not be noticed at the table.
NOTICEABLE = 0.01


class Metric(NamedTuple):
    name: str
    unit: str = CHANCE
    more_is_better: bool = False
    is_played: bool = False  # whether it covers the retries too
    heading: str = ""
    effect: str | None = None  # the one that it counts

    @property
    def title(self) -> str:
        return self.heading or capitalised(spoken(self.name))

    @property
    def is_percentage(self) -> bool:
        return self.unit in (CHANCE, POINTS)

    @property
    def can_be_cut_off(self) -> bool:
        """Whether more attempts could only raise it. Cut off, it is then "at least"."""
        return self.is_played and self != UNRESOLVED

    def show(self, value: float, decimals: int = 2, is_cut_off: bool = False) -> str:
        if self.unit == CHANCE:
            text = percent(value, decimals)
        elif self.unit == POINTS:
            text = points(value, decimals)
        else:
            text = number(value, decimals)
        if is_cut_off and self.can_be_cut_off and text != "100%":
            return f"at least {text}"
        return text


CURVE = {
    name: Metric(name, more_is_better=name.endswith("success")) for name in ON_CURVE
}
SUCCESS = CURVE["success"]
CHANCES: tuple[Metric, ...] = (
    SUCCESS,
    CURVE["failure"],
    CURVE["critical_success"],
    CURVE["critical_failure"],
)

SUCCEEDED = Metric(
    "succeeded", more_is_better=True, is_played=True, heading="Succeeded on any try"
)
UNRESOLVED = Metric("unresolved", is_played=True)
ATTEMPTS = Metric("attempts", AVERAGE, is_played=True)
FRAMES = Metric("frames", AVERAGE, is_played=True)
# What every action has when played out, besides its effects.
PLAYED = (SUCCEEDED, UNRESOLVED, ATTEMPTS, FRAMES)

ALONE = Metric("alone", more_is_better=True)
ASSISTED = Metric("assisted", more_is_better=True)
TOGETHER = Metric("together", more_is_better=True)
APART = Metric("apart", more_is_better=True)
RATING = Metric("rating", more_is_better=True)
PARTY_RATING = Metric("party_rating", more_is_better=True)
GAIN = Metric("gain", POINTS, more_is_better=True, heading="Gain from help")
HELP_GAIN = GAIN._replace(name="help_gain")
BREAK_EVEN = Metric("break_even", DIFFICULTY, heading="Break-even difficulty")

# A table carries only a name and a unit. These give back their headings.
NAMED = {
    each.name: each for each in (*CURVE.values(), *PLAYED, GAIN, HELP_GAIN, BREAK_EVEN)
}


def merged(metrics: Iterable[Metric]) -> dict[str, Metric]:
    """By name. A chance in one action and an average in another is an average."""
    found: dict[str, Metric] = {}
    for metric in metrics:
        first = found.setdefault(metric.name, metric)
        if first.unit != metric.unit:
            found[metric.name] = first._replace(unit=AVERAGE, heading="")
        elif first.heading != metric.heading:
            found[metric.name] = first._replace(heading="")
    return found
