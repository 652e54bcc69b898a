"""The settings of any file as plain tables: by their dotted keys, and as text."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from ..base import inputs, limits
from ..base.errors import SpacerError, hint, shown
from .models import merged_settings


def nested(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys as the tables that they stand for: {"a.b": 1} is {"a": {"b": 1}}."""
    changes: dict[str, Any] = {}
    for key, value in overrides.items():
        for part in reversed(key.split(".")):
            value = {part.strip(): value}
        changes = merged_settings(changes, value)
    return changes


def leaves(
    settings: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is no table, after the keys that lead to it."""
    for key, value in settings.items():
        keys = (*above, key)
        if isinstance(value, dict) and value:
            yield from leaves(value, keys)
        else:
            yield keys, value


def remove_settings(settings: dict[str, Any], keys: object) -> None:
    """`keys` is what a file gives as `remove`: one dotted key, or a list."""
    dotted_keys = keys if isinstance(keys, list) else [keys]
    for key in dotted_keys:
        _remove(settings, str(key))


def _remove(settings: dict[str, Any], key: str) -> None:
    """Take a setting out, by its dotted key."""
    *way, last = key.split(".")
    table = settings
    for part in way:
        _require_removable(key, part, table)
        inner = table[part]
        table = inner if isinstance(inner, dict) else {}
    _require_removable(key, last, table)
    del table[last]


def _require_removable(key: str, part: str, table: Mapping[str, Any]) -> None:
    if part not in table:
        raise SpacerError(f"remove: there is no {key!r} to remove. {hint(part, table)}")


def combinations_of(settings: object, times: int = 1) -> list[dict[str, Any]]:
    """Overrides for every combination of some settings' values.

    Each will be tried so many `times`, which counts towards the limit.
    """
    if not isinstance(settings, Mapping) or not settings:
        raise SpacerError(
            'Give the values to try, as in {"criticals.success_margin": [8, 10]}, '
            f"not {shown(settings)}."
        )
    axes = []
    for key, values in settings.items():
        axes.append(inputs.some(values, key, limits.COMBINATIONS))
    count = times * math.prod(len(values) for values in axes)
    limits.require(count, limits.COMBINATIONS, "combinations", "Try fewer values.")
    return [dict(zip(settings, values, strict=True)) for values in product(*axes)]


# As text


def written(value: object) -> str:
    """A setting's value as it would stand in a file."""
    if isinstance(value, dict):
        pairs = [f"{written_key(key)} = {written(each)}" for key, each in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        items = [written(each) for each in value]
        return "[" + ", ".join(items) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def written_key(key: str) -> str:
    """A key as it would stand in a file: in quotes, unless it is a plain word."""
    if re.fullmatch(r"[A-Za-z0-9_-]+", key):
        return key
    return written(key)


def settings_words(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {written(value)}" for key, value in settings.items())
