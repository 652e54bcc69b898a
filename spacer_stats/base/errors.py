"""The errors raised on purpose, and the hints that they carry."""

from collections.abc import Iterable
from difflib import get_close_matches

from .words import shortened

# How alike a slip is to the name meant. Any lower, and "health" is one for "stealth".
VERY_CLOSE = 0.8


class SpacerError(Exception):
    """Bad input, or a question that the rules do not allow.

    The message says what to change. Every error that we raise on purpose is one.

    Example:
        >>> import spacer_stats as ss
        >>> try:
        ...     ss.Character("Vex", strength="high")
        ... except ss.SpacerError as error:
        ...     print(error)
        Vex's strength must be a whole number, not 'high'.
    """

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of a traceback through our own code."""
        return [f"SpacerError: {self}"]


class NotAllowedError(SpacerError):
    """The rules forbid someone to act or to help. It is a kind of `SpacerError`.

    Example:
        >>> import spacer_stats as ss
        >>> vex = ss.Character("Vex", conditions="overencumbered")
        >>> try:
        ...     ss.odds("lift", vex, difficulty=15)
        ... except ss.NotAllowedError as error:
        ...     print(error)
        Vex cannot try Lift while overencumbered (carrying too much).
    """


class TooLargeError(SpacerError):
    """A scene too large to work out exactly. `what` there is too much of."""

    what = ""


class UnknownNameError(SpacerError, KeyError):
    """A name that nothing answers to.

    It is a KeyError too, so that `in` and `get` work on results.
    """

    def __str__(self) -> str:
        return str(self.args[0])


def hint(name: object, known: Iterable[str]) -> str:
    """The nearest of the known names, if one is near, and then all of them."""
    names = [each for each in dict.fromkeys(known) if each != name]
    if not names:
        return "There are none."
    choices = f"Choose from: {', '.join(names)}."
    typed = str(name).lower()[:100]
    by_lower_case = {each.lower(): each for each in names}
    near = get_close_matches(typed, by_lower_case, n=1)
    if not near:
        near = [each for each in by_lower_case if each.startswith(typed)]
    if near and len(typed) > 1:
        return f"Did you mean {by_lower_case[near[0]]!r}? {choices}"
    return choices


def slip_for(typed: str, known: Iterable[str]) -> str | None:
    """The known name that this is very likely a misspelling of, if there is one."""
    near = get_close_matches(typed, known, n=1, cutoff=VERY_CLOSE)
    return near[0] if near else None


def unknown(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    return UnknownNameError(f"Unknown {kind} {shown(name)}. {hint(name, known)}")


def no_such_name(module: str, name: str, known: Iterable[str]) -> AttributeError:
    """A notebook does not suggest a spelling, as Python's own prompt does."""
    return AttributeError(f"{module} has no {name!r}. {hint(name, known)}")


def shown(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    if isinstance(value, str):
        text = repr(str(value))
    else:
        text = " ".join(str(value).split())
    return shortened(text, 80)
