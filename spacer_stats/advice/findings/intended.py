"""Setting aside the findings that a designer says are meant.

An entry of `intended` is a kind, as in "loophole", or a kind and a subject, as in
"loophole: pull_up". Letter case, spaces and underscores do not matter.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ...base.errors import hint
from ...base.inputs import plain_name
from ...base.words import listed
from .evidence import Finding


class Heeded(NamedTuple):
    """Some findings, parted by what the designer intends."""

    unintended: list[Finding]
    intended: list[Finding]
    unmatched: list[str]  # a sentence for each entry that matches no finding

    @property
    def notes(self) -> list[str]:
        """What to tell the reader: the intended in one line, then the unmatched."""
        if not self.intended:
            return self.unmatched
        names = listed(f"{each.kind} ({each.subject})" for each in self.intended)
        return [f"Left out as intended: {names}.", *self.unmatched]

    @property
    def note(self) -> str:
        return " ".join(self.notes)


def heed(
    entries: Iterable[str] | None, found: Sequence[Finding], kinds: Collection[str]
) -> Heeded:
    """`kinds` are all that the search looks for, whether or not it found any.

    Trouble that is too slight to list is set aside too, but it is no match.
    """
    meant: set[tuple[str, str]] = set()
    unmatched = []
    for entry in dict.fromkeys(entries or ()):
        matches = _matches(entry, found)
        meant.update(each.key for each in matches)
        if all(each.is_slight for each in matches):
            unmatched.append(_no_match_words(entry, found, kinds))
    return Heeded(
        unintended=[each for each in found if each.key not in meant],
        intended=[each for each in found if each.key in meant and not each.is_slight],
        unmatched=unmatched,
    )


def _matches(entry: str, found: Sequence[Finding]) -> list[Finding]:
    kind, _, subject = entry.partition(":")
    of_the_kind = _of_kind(kind, found)
    wanted = plain_name(subject)
    if not wanted:
        return of_the_kind
    # A whole subject comes first, so that "Vex" does not take "Vex the Younger" too.
    exact = [each for each in of_the_kind if plain_name(each.subject) == wanted]
    return exact or [each for each in of_the_kind if wanted in _openings(each.subject)]


def _of_kind(kind: str, found: Sequence[Finding]) -> list[Finding]:
    return [each for each in found if plain_name(each.kind) == plain_name(kind)]


def _openings(subject: str) -> list[str]:
    """A subject may be several names: "pull_up tired" opens with "pull_up"."""
    names = subject.split()
    return [plain_name(" ".join(names[: last + 1])) for last in range(len(names))]


def _no_match_words(
    entry: str, found: Sequence[Finding], kinds: Collection[str]
) -> str:
    kind, _, _ = entry.partition(":")
    opening = f'In intended, "{entry}"'
    if plain_name(kind) not in map(plain_name, kinds):
        return f"{opening} names no kind of finding. {hint(kind.strip(), kinds)}"
    sentence = f"{opening} matches no finding."
    others = [
        f'"{each.kind}: {each.subject}"'
        for each in _of_kind(kind, found)
        if not each.is_slight
    ]
    if others:
        sentence += f" Did you mean {listed(others, 'or')}?"
    return sentence
