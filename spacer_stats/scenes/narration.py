"""The lines of a story so far, and the words that its steps and its fights share."""

from typing import NamedTuple

import numpy as np

from ..base.words import capitalised, listed, spoken
from ..engines.runs import NOBODY, TOTAL, Column, Own, Runs, Values
from .names import Names
from .values import Who


def number_in(values: Values) -> int:
    """The one run's value."""
    return int(np.max(values))


def who_in(who: Who, run: Runs) -> int:
    return who if isinstance(who, int) else number_in(run[who])


def column_in(target: Column | Own, run: Runs) -> Column:
    (settled,) = run.by_roles()
    return settled.column_of(target)


class _Shift(NamedTuple):
    """What some changes in a row have done to one value. A counter has no `owner`."""

    owner: str
    before: int
    after: int


class Narration:
    """`names` are those of the step in hand, which may have foes.

    Changes wait until there is something else to say. Then each value is told once,
    and not at all if it is back where it was.
    """

    def __init__(self, names: Names) -> None:
        self.names = names
        # The lines of each visit to a step, with its heading first.
        self.visits: list[list[str]] = []
        self.untold: dict[Column, _Shift] = {}
        outs = map(names.out, range(len(names.party)))
        self._is_out = [bool(out.value(names.starting)) for out in outs]

    @property
    def lines(self) -> list[str]:
        """Those of the visit in hand."""
        return self.visits[-1]

    def enter(self, heading: str) -> None:
        self.tell_changes()
        self.visits.append([heading])

    def begin(self, line: str) -> None:
        self.tell_changes()
        self.lines.append(line)

    def add(self, words: str) -> None:
        self.tell_changes()
        self._extend(words)

    def _extend(self, words: str) -> None:
        space = " " if self.lines[-1].strip() else ""
        self.lines[-1] += space + words

    def add_text(self, text: str) -> None:
        """The designer's own words, if there are any."""
        if text:
            self.add(text if text[-1] in ".!?" else f"{text}.")

    def meet(self, names: Names, run: Runs) -> None:
        """From here on, tell of the foes that these names have, and of no others."""
        self.names = names
        foes = [bool(number_in(names.out(who).value(run))) for who in names.foes_places]
        self._is_out = self._is_out[: len(names.party)] + foes

    def changed(self, column: Column, before: int, after: int) -> None:
        owner = "" if column.who == NOBODY else self.names.titles[column.who]
        first = self.untold.get(column, _Shift(owner, before, after))
        self.untold[column] = first._replace(after=after)

    def tell_changes(self) -> None:
        for words in self.take_changes():
            self._extend(f"{capitalised(words)}.")

    def take_changes(self) -> list[str]:
        """Such as "Vex's hp -8, now 4". Those who have changed alike share one."""
        owners: dict[tuple[str, bool], list[str]] = {}
        for column, (owner, before, after) in self.untold.items():
            if before == after:
                continue
            name = spoken(column.name)
            if column.kind == TOTAL:
                words = f"{name}: {after - before}"
                owner = ""
            else:
                words = f"{name} {after - before:+}, now {after}"
            owners.setdefault((words, bool(owner)), []).append(owner)
        self.untold = {}

        phrases = []
        for (words, is_owned), names in owners.items():
            if not is_owned:
                phrases += [words] * len(names)
            elif len(names) == 1:
                phrases.append(f"{names[0]}'s {words}")
            else:
                phrases.append(f"{words}, for {listed(names)}")
        return phrases

    def who_has_fallen(self, run: Runs) -> list[str]:
        """A sentence for each who has gone out, or got up, since the last call."""
        sentences = []
        for who, name in enumerate(self.names.titles):
            is_out = bool(number_in(self.names.out(who).value(run)))
            if is_out != self._is_out[who]:
                sentences.append(f"{name} is {'out' if is_out else 'no longer out'}.")
            self._is_out[who] = is_out
        return sentences
