"""The sliders of a page: what each sets, and the lines that would make its change."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from ...base import inputs, limits
from ...base.errors import SpacerError, shown
from ...base.words import setting_title, spoken, value_words
from ...rules.models import as_settings
from ...rules.settings import written, written_key
from ...scenes.overrides import is_for_rules, parts_of_key

# These name files, which a worker may not be able to read.
OF_FILES = ("rules", "party", "bestiary", "extends")
# A chart needs no finer place for a point than this share of its height.
STEPS = 1000
# A slider's place for a setting that has no one value, as where the file is silent.
AS_WRITTEN = object()


class Slider(NamedTuple):
    key: str
    values: list[Any]

    @property
    def is_for_rules(self) -> bool:
        return is_for_rules(self.key)

    @property
    def path(self) -> list[str]:
        return parts_of_key(self.key)

    @property
    def has_only_numbers(self) -> bool:
        # To isinstance, True and False are numbers too.
        return all(type(each) is int for each in self.values)

    def with_a_place_for(self, now: object) -> "Slider":
        """A slider starts at the value that the files have `now`, so it needs that."""
        if now is None:
            return self._replace(values=[AS_WRITTEN, *self.values])
        if _label(now) in map(_label, self.values):
            return self
        longer = self._replace(values=[now, *self.values])
        if longer.has_only_numbers:
            return longer._replace(values=sorted(longer.values))
        return longer

    def as_data(self, now: object) -> dict[str, Any]:
        *tables, last = map(written_key, self.path)
        labels = list(map(_label, self.values))
        return {
            "key": self.key,
            "title": setting_title(self.key),
            "labels": labels,
            "table": ".".join(tables),
            "lines": [
                "" if each is AS_WRITTEN else f"{last} = {written(each)}"
                for each in self.values
            ],
            "start": 0 if now is None else labels.index(_label(now)),
        }


def _label(value: object) -> str:
    if value is AS_WRITTEN:
        return "as written"
    return spoken(value_words(value))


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
    require_few_enough(sliders)
    return sliders


def require_few_enough(sliders: Sequence[Slider]) -> None:
    count = math.prod(len(each.values) for each in sliders)
    if count > limits.SLIDER_COMBINATIONS:
        raise SpacerError(
            f"The sliders may have {limits.SLIDER_COMBINATIONS:,} combinations in all, "
            "counting each setting's own value, and these have more. Give fewer values."
        )


def combinations(sliders: Sequence[Slider]) -> Iterator[dict[str, Any]]:
    """The last slider changes fastest, as the page's script expects."""
    for values in product(*(each.values for each in sliders)):
        yield {
            each.key: value
            for each, value in zip(sliders, values, strict=True)
            if value is not AS_WRITTEN
        }


def value_at(path: Sequence[str], settings: object) -> object:
    """None if the settings do not state it."""
    for part in path:
        if not isinstance(settings, Mapping):
            return None
        by_plain = {inputs.plain_name(str(key)): each for key, each in settings.items()}
        settings = by_plain.get(inputs.plain_name(part))
    return None if isinstance(settings, Mapping) else settings
