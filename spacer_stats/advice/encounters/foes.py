"""The foes of an encounter table, in words for a reader who has no scene's file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...base.inputs import plain_name
from ...base.words import listed, spoken
from ...chance.dice import Dice
from ...chance.formulas import Call, Formula, Name, names_in, read
from ...scenes.loading import probe
from ...scenes.scene import Scene
from .keys import counter_named, plain_key

IN_THE_TABLE = "the number in the table"
SIGN_WORDS = {"+": "more than", "-": "fewer than", "*": "times"}


class ShownRow(NamedTuple):
    """A row's scene, and the values of the key that its cells speak of."""

    scene: Scene
    values: list[int]


class _Count(NamedTuple):
    """How many foes of a kind a fight starts with, at one value of the key."""

    value: int
    foes: int


def foes_in_words(
    rows: Sequence[ShownRow], key: str, differing: Sequence[str]
) -> list[str]:
    """A sentence for each fight. `differing` are the keys down the side."""
    by_step = defaultdict(list)
    for row in rows:
        for step in row.scene.script.fights:
            by_step[step].append(row)
    sentences = []
    for step, own_rows in by_step.items():
        foes = list(_Fight(step, own_rows, key, differing).foes())
        if foes:
            sentences.append(f"foes at {spoken(step)} include {spoken(listed(foes))}")
    return sentences


class _Fight:
    """One fight, in each of the rows that have it."""

    def __init__(
        self, step: str, rows: list[ShownRow], key: str, differing: Sequence[str]
    ) -> None:
        self.step = step
        self.rows = rows
        self.key = key
        self.musters = [row.scene.script.fights[step].muster for row in rows]
        self.shown_counters = _shown_counters(rows[0].scene, key, differing)

    def foes(self) -> Iterator[str]:
        """Less those that a heading counts, and those that are not there."""
        for kind, text in self.musters[0].counts.items():
            is_found = plain_key(self.key) == plain_key(
                f"steps.{self.step}.fight.{kind}"
            )
            is_varied = any(each.counts.get(kind) != text for each in self.musters)
            if is_found or is_varied:
                continue
            how_many = self._how_many(kind, read(text))
            if self._can_change_in_play(kind):
                yield f"{kind} ({how_many}, unless play changes that)"
            elif how_many != "0":
                yield f"{kind} ({how_many})"

    def _how_many(self, kind: str, count: Formula) -> str:
        relation = _relation(count, self.shown_counters)
        if relation:
            return relation
        has_names = any(names_in(count))
        if not has_names:
            return str(max(0, self.musters[0].at_first[kind]))
        return _counts_in_words(set(self._in_each_cell(kind)))

    def _in_each_cell(self, kind: str) -> Iterator[_Count]:
        for row in self.rows:
            for value in row.values:
                scene = probe(row.scene, {self.key: value})
                foes = scene.script.fights[self.step].muster.at_first[kind]
                yield _Count(value, max(0, foes))

    def _can_change_in_play(self, kind: str) -> bool:
        for row in self.rows:
            count = row.scene.script.fields[self.step].mustering.counts[kind]
            if not isinstance(count.expression, int):
                return True
        return False


def _shown_counters(scene: Scene, key: str, differing: Sequence[str]) -> dict[str, str]:
    """What to call each counter whose value the table shows, by its plain name."""
    words = {}
    for each in [key, *differing]:
        counter = counter_named(each, scene)
        if counter:
            called = IN_THE_TABLE if each == key else f"the row's {counter}"
            words[plain_name(counter)] = called
    return words


def _relation(count: Formula, counters: Mapping[str, str]) -> str | None:
    """A count that is one of these counters, or a simple step away from one."""
    match count:
        case Name(text):
            return counters.get(plain_name(text))
        case Call("+" | "-" | "*" as sign, (Name() as name, Dice() as number)):
            counter = _relation(name, counters)
            if counter and number.flat > 0:
                return f"{number.flat} {SIGN_WORDS[sign]} {counter}"
        case Call("+" | "*" as sign, (Dice() as number, Name() as name), place):
            return _relation(Call(sign, (name, number), place), counters)
    return None


def _counts_in_words(counts: set[_Count]) -> str:
    fewest = min(each.foes for each in counts)
    most = max(each.foes for each in counts)
    if fewest == most:
        return str(most)
    goes_by_value = len({each.value for each in counts}) == len(counts)
    if not goes_by_value:
        return f"from {fewest} to {most}, depending on the cell"
    first, *others = sorted(counts)
    phrases = [f"{first.foes} where the table says {first.value}"]
    phrases += [f"{each.foes} where it says {each.value}" for each in others]
    return listed(phrases)
