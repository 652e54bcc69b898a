"""A scene's settings in a reader's words, in place of their dotted keys."""

from collections.abc import Sequence

from ..base.words import listed, spoken


def setting_title(key: str | Sequence[str]) -> str:
    """Such as "difficulty at hatch", for "steps.hatch.difficulty" or for its parts."""
    parts = key.split(".") if isinstance(key, str) else key
    match [spoken(part.strip()) for part in parts]:
        case ["only"]:
            return "fight"
        case ["counters", name]:
            return f"{name} at the start"
        case ["characters" | "foes", name]:
            return name
        case ["characters" | "foes", name, *rest]:
            return f"{name}'s {' '.join(rest)}"
        case ["steps", step, "fight", kind]:
            return f"{kind} count at {step}"
        case ["steps", step, name]:
            return f"{name} at {step}"
        case words:
            return ", ".join(words)


def value_words(value: object) -> str:
    """A setting's value, without the quotes and brackets of a file."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) and value:
        return listed(
            f"{spoken(key)} {value_words(each)}" for key, each in value.items()
        )
    if isinstance(value, list | tuple) and value:
        return listed(map(value_words, value))
    if value in (None, "", [], (), {}):
        return "none"
    return str(value)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the capitals of any names in the text."""
    return text[:1].upper() + text[1:]
