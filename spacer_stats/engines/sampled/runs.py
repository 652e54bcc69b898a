"""Runs that roll their dice, and a scene played with them."""

import copy
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ...chance.degrees import PLAIN_SUCCESS, Integers, degrees_of
from ...chance.dice import Dice
from ..contests import Attempt
from ..runs import START, Column, Place, Play, Played, Runs, Values
from ..sampling import Sampling
from .bits import Bits, Rolled
from .blocks import Job, in_blocks
from .rolling import roll_dice
from .samplers import TotalSampler, sampler

# A run takes about as long as rolling so many dice, and more with many values. It sets the size of a block.
RUN_IN_DICE, COLUMN_IN_DICE = 150, 8
MADE = Column("#attempts of this run")
BYTE = range(-128, 128)


class Block:
    """The values of some trials, their dice, and what has happened in them."""

    def __init__(self, play: Play, bits: Bits, trials: int, skipped: Collection[Column] = ()) -> None:
        self.bits, self.events, self.skipped = bits, Counter[Hashable](), skipped
        # A column takes a byte a trial until it needs more, so that they all stay in the processor's cache.
        self.columns: dict[Column, Any] = defaultdict(lambda: np.zeros(trials, np.int8))
        for column, start in {**play.state, **play.counted}.items():
            self.columns[column] = np.full(trials, start, np.int8 if start in BYTE else np.int32)


@lru_cache(maxsize=256)
def _roller(attempt: Attempt, alike: tuple[int, ...]) -> Callable[[Bits, int], Rolled]:
    """What rolls the degrees of so many runs, each as the one that stands for it."""
    dice, standing_for = sampler(attempt.contest), np.array(alike, np.uint8)
    if isinstance(dice, TotalSampler):
        return dice.cells.reading(standing_for[degrees_of(dice.cells.reaches, attempt.needed)])
    return lambda bits, count: standing_for[dice.degrees(bits, count, attempt.needed)]


class RolledRuns(Runs):
    """Some rows of a block. The values stay where they are, so that only those in use are ever moved."""

    def __init__(self, block: Block, rows: Integers) -> None:
        self.block, self.rows = block, rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: Column) -> Values:
        return self.to_compare(column).astype(np.int32, copy=False)

    def to_compare(self, column: Column) -> Values:
        return self.block.columns[column].take(self.rows, mode="wrap")

    def __setitem__(self, column: Column, values: Values) -> None:
        columns, values = self.block.columns, np.asarray(values)
        if values.size and not (int(values.min()) in BYTE and int(values.max()) in BYTE):
            columns[column] = columns[column].astype(np.int32, copy=False)
        columns[column][self.rows] = values.astype(columns[column].dtype, copy=False)

    def keeps(self, column: Column) -> bool:
        return column not in self.block.skipped

    def take(self, chosen: Integers) -> Self:
        return type(self)(self.block, self.rows.take(chosen, mode="wrap"))

    def joined(self, parts: Sequence[Self]) -> Self:
        rows = [each.rows for each in parts if len(each)] or [self.rows[:0]]
        return type(self)(self.block, np.concatenate(rows) if rows[1:] else rows[0])

    def roll(self, dice: Sequence[Dice]) -> tuple[Self, list[Values]]:
        return self, [roll_dice(each, self.block.bits, len(self)) for each in dice]

    def by_degree(self, attempt: Attempt, alike: tuple[int, ...]) -> Iterator[tuple[int, Self]]:
        if not attempt.is_rolled:
            yield alike[PLAIN_SUCCESS], self
            return
        degrees = _roller(attempt, alike)(self.block.bits, len(self))
        for degree in sorted(set(alike)):
            if (chosen := np.flatnonzero(degrees == degree)).size:
                yield degree, self.take(chosen)

    def at_random(self, able: Sequence[Values]) -> Iterator[tuple[int, Self]]:
        able = [np.broadcast_to(each, len(self)) for each in able]
        count = sum(able, np.zeros(len(self), np.int8))
        # Each run gets a ticket from 1 to its count, and the able take one off it in turn.
        ticket = self.block.bits.each_below(count).astype(np.int8) + 1
        for place, each in enumerate(able):
            ticket -= each
            if (chosen := np.flatnonzero((ticket == 0) & each)).size:
                yield place, self.take(chosen)

    def note(self, event: Hashable, times: Values = 1) -> None:
        if np.ndim(times):
            self.block.events[event] += int(np.count_nonzero(times) if times.dtype == bool else times.sum())
        else:
            self.block.events[event] += int(times) * len(self)


class MayRunOutError(Exception):
    """Some run may have used all its attempts, and none has been counting them."""


def play_through(
    play: Play, runs: RolledRuns, max_attempts: int, counts: bool, stop: threading.Event | None = None
) -> dict[Place, RolledRuns]:
    """It goes round the places in the order that they were first met, so that runs gather in large batches.

    Counting attempts is slow and seldom matters. Without it, `most` bounds those of the runs at a place.
    """
    going: dict[Place, list[Any]] = {START: [runs]}
    stopped: dict[Place, list[Any]] = defaultdict(list)
    most = Counter({START: -1})
    while any(going.values()) and not (stop and stop.is_set()):
        for place in _as_they_come(going):
            batch, going[place], made = runs.joined(going[place]), [], most.pop(place)
            if made >= max_attempts:
                if not counts:
                    raise MayRunOutError
                spent, batch = batch.split(batch[MADE] >= max_attempts)
                stopped[place] += [spent] * bool(spent)
            if counts and place != START:
                batch[MADE] = batch[MADE] + 1
            for following, moved in play.attempt(place, batch) if batch else ():
                (stopped if following.ending else going).setdefault(following, []).append(moved)
                most[following] = max(most[following], made + 1)
    return {place: runs.joined(parts) for place, parts in stopped.items() if parts}


def _as_they_come(going: dict[Place, list[Any]]) -> Iterator[Place]:
    """Each place that has runs waiting, even if they came after the round began."""
    seen = 0
    while seen < len(going):
        for place in list(going)[seen:]:
            seen += 1
            if going[place]:
                yield place


def played(play: Play, max_attempts: int, sampling: Sampling, skips: bool = True) -> Played:
    """A count that takes no dice is skipped until it is asked for. The same trials are then played again."""
    skipped, stop = play.diceless if skips else (), threading.Event()
    columns = [each for each in (*play.state, *play.counted) if each not in skipped]

    def one_block(_: int, bits: Bits, trials: int) -> tuple[Counter[Any], ...]:
        totals, same_bits = Counter[Any](), copy.deepcopy(bits)
        try:
            block = Block(play, bits, trials, skipped)
            ends = play_through(play, RolledRuns(block, np.arange(trials)), max_attempts, False, stop)
        except MayRunOutError:
            # With other dice, the blocks that were played twice would lean towards short runs.
            block = Block(play, same_bits, trials, skipped)
            ends = play_through(play, RolledRuns(block, np.arange(trials)), max_attempts, True, stop)
        for place, runs in ends.items():
            play.finish(runs, place)
            for column in columns:
                values = runs[column]
                counts = np.bincount(values - (low := int(values.min())))
                for above in np.flatnonzero(counts).tolist():
                    totals[column, place.ending, low + above] += int(counts[above])
        return Counter({place: len(runs) for place, runs in ends.items()}), block.events, totals

    job = Job((), max(RUN_IN_DICE, COLUMN_IN_DICE * (len(columns) + len(skipped))), sampling.trials)
    sums = places, events, totals = Counter[Any](), Counter[Any](), Counter[Any]()
    try:
        with in_blocks(one_block, [job], sampling) as blocks:
            for _, found in blocks:
                for total, more in zip(sums, found, strict=True):
                    total.update(more)
    finally:
        # After Ctrl-C or an error, the other threads must not play their blocks out.
        stop.set()

    def shares(counts: Counter[Any]) -> dict[Any, float]:
        return {key: count / sampling.trials for key, count in counts.items()}

    by_column: dict[Column, dict[str, dict[int, float]]] = {column: {} for column in columns}
    for (column, ending, value), share in shares(totals).items():
        by_column[column].setdefault(ending, {})[value] = share

    def totals_of(column: Column) -> Mapping[str, Mapping[int, float]]:
        return (
            played(play, max_attempts, sampling, False).totals(column)
            if column in skipped
            else by_column[column]
        )

    def mean(column: Column) -> float:
        return sum(value * share for each in totals_of(column).values() for value, share in each.items())

    return Played(shares(places), shares(events), totals_of, mean)
