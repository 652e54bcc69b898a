"""The sliders of a page: what each sets, and the lines that would make its change."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from ...base import inputs, limits
from ...base.errors import SpacerError, shown
from ...base.words import setting_title, spoken
from ...rules.loading import written, written_key
from ...rules.models import as_settings
from ...scenes.overrides import is_for_rules

# These name files, which a worker may not be able to read.
OF_FILES = ("rules", "party", "bestiary", "extends")


class Slider(NamedTuple):
    key: str
    values: list[Any]

    @property
    def is_for_rules(self) -> bool:
        return is_for_rules(self.key)

    @property
    def path(self) -> list[str]:
        return [part.strip() for part in self.key.split(".")]

    def as_data(self, now: object) -> dict[str, Any]:
        """It starts at the value that the files have `now`, or else at the nearest."""
        key = ".".join(map(written_key, self.path))
        labels = list(map(_label, self.values))
        return {
            "key": self.key,
            "title": setting_title(self.key),
            "labels": labels,
            "lines": [f"{key} = {written(each)}" for each in self.values],
            "start": self._nearest(now),
            "now": None if now is None else _label(now),
        }

    def _nearest(self, now: object) -> int:
        labels = list(map(_label, self.values))
        if _label(now) in labels:
            return labels.index(_label(now))
        if not all(type(each) is int for each in [now, *self.values]):
            return 0
        gaps = [abs(each - now) for each in self.values]
        return gaps.index(min(gaps))


def _label(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return spoken(value) if isinstance(value, str) else written(value)


def sliders_of(vary: object) -> list[Slider]:
    """From a caller's argument. Too much is refused before any work."""
    if vary is None:
        return []
    if not isinstance(vary, Mapping):
        raise SpacerError(
            'vary has the values to try for each key, as in {"players": range(3, 7)}, '
            f"not {shown(vary)}."
        )
    limits.require(len(vary), limits.SLIDERS, "settings to vary", "Vary fewer.")
    sliders = []
    for key, given in vary.items():
        values = inputs.some(given, str(key), limits.SLIDER_COMBINATIONS)
        # This makes plain numbers of numpy's.
        slider = Slider(str(key), as_settings({key: values})[key])
        if slider.path[0] in OF_FILES:
            raise SpacerError(f"{key} cannot be varied. Write a report for each.")
        sliders.append(slider)
    count = math.prod(len(each.values) for each in sliders)
    if count > limits.SLIDER_COMBINATIONS:
        raise SpacerError(
            f"The sliders may have {limits.SLIDER_COMBINATIONS:,} combinations in all, "
            "and these have more. Give fewer values."
        )
    return sliders


def combinations(sliders: Sequence[Slider]) -> Iterator[dict[str, Any]]:
    """The last slider changes fastest, as the page's script expects."""
    for values in product(*(each.values for each in sliders)):
        yield {each.key: value for each, value in zip(sliders, values, strict=True)}


def value_at(path: Sequence[str], settings: object) -> object:
    """None if the settings do not state it."""
    for part in path:
        if not isinstance(settings, Mapping):
            return None
        by_plain = {inputs.plain_name(str(key)): each for key, each in settings.items()}
        settings = by_plain.get(inputs.plain_name(part))
    return None if isinstance(settings, Mapping) else settings
