"""What every file format shares: strict, read-only tables, and errors that name a key.

pydantic does the reading. A `Model` is one table of a file, with a field for each key.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, NoReturn, Self, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from ..base import inputs, limits
from ..base.errors import SpacerError, hint, shown
from .formats import FORMAT_VERSION

Key = TypeVar("Key")
Value = TypeVar("Value")

# pydantic's names for what is wrong, and our words.
EXPECTED = {
    "string_type": "must be text in quotes",
    "bool_type": "must be true or false, without quotes",
    "int_type": "must be a whole number, without quotes",
    "dict_type": "must be a table of settings",
    "model_type": "must be a table of settings",
    "tuple_type": "must be a list",
}
# pydantic puts these in the way to a setting, but they are not in the file.
NOT_KEYS = ("[key]", "[check]", "[scene]")


def _refuse_change(*_: object, **__: object) -> NoReturn:
    raise SpacerError(
        "Rules are read-only. "
        'Get a changed copy with load_rules(rules, {"dotted.key": value}).'
    )


class ReadOnly(dict[Key, Value]):
    """Shipped rule sets are shared between callers, so a change must not stick."""

    __setitem__ = _refuse_change
    __delitem__ = _refuse_change
    __ior__ = _refuse_change
    update = _refuse_change
    pop = _refuse_change
    popitem = _refuse_change
    clear = _refuse_change
    setdefault = _refuse_change

    def __reduce__(self) -> tuple[object, ...]:
        # Otherwise a copy or a pickle would be filled key by key, which is refused.
        return ReadOnly, (dict(self),)


def as_a_validator(read: Callable[[Any], object]) -> Callable[[object], object]:
    """Make one of our own readers raise the error that pydantic collects."""

    def validate(value: object) -> object:
        try:
            return read(value)
        except SpacerError as error:
            raise ValueError(str(error)) from None

    return validate


def between(low: int, high: int = limits.NUMBER) -> BeforeValidator:
    def read(value: object) -> object:
        if isinstance(value, str):
            return value  # pydantic then says to leave the quotes off
        return inputs.whole(value, "It", low, high)

    return BeforeValidator(as_a_validator(read))


def _as_tuple(value: object) -> object:
    """A list of one may be written with no brackets."""
    if isinstance(value, list | tuple):
        return tuple(value)
    return (value,)


def _known_version(version: int) -> int:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this spacer_stats reads formats up to {FORMAT_VERSION}, "
            f"not {version}. Upgrade it."
        )
    return version


Entries = Annotated[dict[Key, Value], AfterValidator(ReadOnly)]
Several = Annotated[tuple[Value, ...], BeforeValidator(_as_tuple)]
Number = Annotated[int, between(-limits.NUMBER)]
Count = Annotated[int, between(0)]
Positive = Annotated[int, between(1)]
Version = Annotated[Positive, AfterValidator(_known_version)]


class Model(BaseModel):
    # With defer_build, each validator is built on first use, inside the outermost
    # model. That halves the start-up cost.
    model_config = ConfigDict(
        strict=True, frozen=True, defer_build=True, extra="forbid"
    )

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, settings: object) -> object:
        if isinstance(settings, dict):
            for key in settings:
                if key not in cls.model_fields:
                    raise _UnknownKeyError(key, hint(key, cls.known_keys()))
        return settings

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            _refuse_change()
        super().__setattr__(name, value)

    @classmethod
    def read(cls, settings: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            first = error.errors()[0]
            raise SpacerError(_message(first, settings, cls.known_keys())) from None


class _UnknownKeyError(ValueError):
    def __init__(self, key: str, advice: str) -> None:
        super().__init__(f"unknown setting. {advice}")
        self.key = key


def dotted_key(keys: Iterable[str | int]) -> str:
    """The way to a setting, as in "modifiers[1].when". Places count from 1."""
    text = ""
    for key in keys:
        if isinstance(key, int):
            text += f"[{key + 1}]"
        else:
            text += f".{key}"
    return text.removeprefix(".")


def _message(
    error: Mapping[str, Any], settings: Mapping[str, Any], top_keys: list[str]
) -> str:
    """One of pydantic's errors in our words."""
    keys = [key for key in error["loc"] if key not in NOT_KEYS]
    our_error = error.get("ctx", {}).get("error")
    if isinstance(our_error, _UnknownKeyError):
        problem = str(our_error)
        is_in_a_table = bool(keys)
        if is_in_a_table and our_error.key in top_keys:
            problem += (
                f" If you mean the file's own {our_error.key}, "
                "move it above the first [table]."
            )
        keys.append(our_error.key)
    elif our_error is not None:
        problem = str(our_error)
    elif error["type"] == "missing":
        problem = _missing_words(keys, settings)
    else:
        expected = EXPECTED.get(error["type"], error["msg"])
        problem = f"it {expected}, not {shown(error['input'])}."
    return f"{dotted_key(keys)}: {problem}"


def _missing_words(keys: list[Any], settings: Mapping[str, Any]) -> str:
    words = "this setting is missing."
    # A misspelt name, as in [actions.lfit], starts a new entry that lacks its settings.
    if len(keys) == 3:
        table, name, _ = keys
        entries = settings[table]
        if isinstance(entries, dict):
            words += f" Or is {name!r} misspelt? {hint(name, entries)}"
    return words


def as_settings(value: object) -> Any:
    """Python, numpy and pandas values as a TOML file would give them."""
    if type(value) in (str, int, bool):  # as most are, and this is quick to tell
        return value
    if isinstance(value, Mapping):
        return {str(key): as_settings(each) for key, each in value.items()}
    if inputs.is_list(value):
        items = inputs.several(value, "A setting", limits.COMBINATIONS)
        return [as_settings(item) for item in items]
    if isinstance(value, np.generic):
        return value.item()
    return value


def merged_settings(old: object, new: object) -> Any:
    """Tables merge key by key. Anything else, a list included, is replaced whole."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    merged = dict(old)
    for key, value in new.items():
        merged[key] = merged_settings(old.get(key), value)
    return merged
