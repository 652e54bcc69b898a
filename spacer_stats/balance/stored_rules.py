"""A rule set as lines of TOML for a baseline, less wording that changes no answer."""

import tomllib
from collections.abc import Iterable
from typing import Any

from ..base.errors import SpacerError
from ..chance.degrees import DEGREES
from ..rules import Rules
from ..rules.loading import rules_from
from ..rules.settings import written, written_key

WORDING = ("name", "intended", "text", "degrees", "is_ruling", "frames_are_a_ruling")


def as_lines(rules: Rules) -> list[str]:
    settings = rules.settings() | {"statistics": dict.fromkeys(rules.statistics, "")}
    lines = []
    for key, value in _unworded(settings).items():
        if isinstance(value, dict):
            for name, entry in value.items():
                lines.append(f"{key}.{written_key(name)} = {written(_unworded(entry))}")
        else:
            lines.append(f"{key} = {written(value)}")
    return lines


def _unworded(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kept = {key: each for key, each in value.items() if key not in WORDING}
    for degree in DEGREES:
        if degree in kept:
            kept[degree] = _unworded(kept[degree])
    return kept


def from_lines(lines: Iterable[str]) -> Rules:
    try:
        settings = tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise SpacerError(f"its rules are not valid TOML: {error}.") from None
    return rules_from(settings | {"name": "the baseline's rules"})
