"""Rolling a contest, many trials at once: one total, or a group's."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import numpy as np

from ...chance.curves import Curve, Histogram, read_bars, read_histograms
from ...chance.degrees import (
    Floats,
    Integers,
    degrees_of,
    natural_kinds,
    reaches,
    telling_range,
)
from ..contests import Contest, Throw, Total, spread
from .bits import BYTES, CHUNK, Bits, Lookup, Rolled, chunks
from .rolling import NO_PIECE, adder_for, dice_count, plain_die, roll_throw


class Cells:
    """Rolls one total for each trial, as its cell in a histogram.

    That has a row for each kind of natural, and the rows are laid end to end.
    """

    def __init__(self, roll: Total, contest: Contest) -> None:
        base = roll.base.dice
        faces = np.arange(base.lowest, base.highest + 1)
        width = len(faces) + spread(roll.pool)
        self.size = 3 * width
        row_starts = natural_kinds(faces, contest.naturals) * width
        base_cells = row_starts + faces - base.lowest
        # A plain base die goes into the first look-up. Any other is rolled apart.
        self.base_apart: Throw | None = None
        if plain_die(roll.base) and base.terms[0].sign > 0:
            first_piece = tuple(base_cells.tolist())
        else:
            first_piece = NO_PIECE
            self.base_apart = roll.base
        self.adder = adder_for(roll.pool, first_piece, self.size)
        self.base_cells = base_cells.astype(self.adder.dtype)
        self.is_all_looked_up = not (self.adder.others or self.base_apart)
        self.is_one_lookup = self.is_all_looked_up and len(self.adder.lookups) == 1
        self.lowest = base.lowest + self.adder.lowest + roll.flat
        self.highest = self.lowest + width - 1
        kinds, above_lowest = np.divmod(np.arange(self.size), width)
        self.reaches = reaches(self.lowest + above_lowest, kinds, contest.slack)

    def roll(self, bits: Bits, count: int, spoil: bool = False) -> Rolled:
        cells = self.adder.roll(bits, count, spoil)
        if self.base_apart:
            faces = roll_throw(self.base_apart, bits, count) - self.base_apart.lowest
            cells += self.base_cells.take(faces)
        return cells

    def reading(self, by_cell: Rolled) -> Callable[[Bits, int], Rolled]:
        """What rolls so many trials, and gives each one's entry in `by_cell`."""

        @cache
        def lookup_of_entries() -> Lookup:
            """Where one look-up has all the dice, it can hold the entries itself."""
            (only,) = self.adder.lookups
            return only._replace(sums=by_cell.take(only.sums, mode="clip"))

        def read_chunk(bits: Bits, count: int) -> Rolled:
            if self.is_one_lookup and count == CHUNK:
                return lookup_of_entries().roll(bits, count, spoil=False)
            return by_cell.take(self.roll(bits, count), mode="wrap")

        def read(bits: Bits, count: int) -> Rolled:
            if count < CHUNK:
                return read_chunk(bits, count)
            return np.concatenate([read_chunk(bits, size) for size in chunks(count)])

        return read

    def count(self, bits: Bits, trials: int) -> Integers:
        """How many of so many trials fall in each cell.

        Either way of counting throws some trials away, whatever they rolled, so we go
        on until enough stand.
        """
        fits_a_byte = self.is_all_looked_up and self.adder.combinations <= BYTES
        count_some = self._count_bytes if fits_a_byte else self._count_rolls
        counts = np.zeros(self.size, np.int64)
        while left := trials - int(counts.sum()):
            count_some(bits, left, counts)
        return counts

    def _count_bytes(self, bits: Bits, trials: int, counts: Integers) -> None:
        """A byte is one trial's dice, so count bytes, and look each up only once."""
        # Past the last whole round of the combinations, some would come up too often.
        fair = BYTES - BYTES % self.adder.combinations
        cells = self.adder.lookups[0].sums[:fair]
        np.add.at(counts, cells, bits.byte_counts(trials)[:fair])

    def _count_rolls(self, bits: Bits, trials: int, counts: Integers) -> None:
        # Many look-ups leave less of the processor's cache.
        chunk = 2 * CHUNK if len(self.adder.lookups) < 4 else CHUNK
        cells = self.roll(bits, min(trials, chunk), spoil=True)
        # A spoiled trial lands past the last cell.
        counts += np.bincount(cells, minlength=self.size)[: self.size]


class TotalSampler:
    """A contest of one roll."""

    def __init__(self, contest: Contest) -> None:
        self.slack = contest.slack
        self.cells = Cells(contest.rolls[0], contest)

    def count(self, bits: Bits, trials: int) -> Integers:
        """Counts that add up over blocks, and that `read` makes into a curve."""
        return self.cells.count(bits, trials)

    def read(self, counts: Floats) -> Curve:
        histogram = Histogram(self.cells.lowest, counts.reshape(3, -1))
        return read_histograms([histogram], self.slack)[0]

    def degrees(self, bits: Bits, count: int, needed: int | Integers) -> Rolled:
        """Each trial's degree. `needed` is one total for all, or one for each."""
        if not isinstance(needed, int):
            reached = self.cells.reaches.take(self.cells.roll(bits, count), axis=1)
            return degrees_of(reached, needed)
        by_cell = degrees_of(self.cells.reaches, needed)
        if by_cell.min() == by_cell.max():
            # The dice are too far from what is needed to matter.
            return np.full(count, by_cell[0])
        read = self.cells.reading(by_cell)
        return read(bits, count)

    def degree_counts(self, bits: Bits, count: int, needed: int) -> Rolled:
        """How many trials have each degree, which is quicker to find than which do."""
        by_cell = degrees_of(self.cells.reaches, needed)
        return np.bincount(by_cell, weights=self.cells.count(bits, count), minlength=4)


class GroupSampler:
    """A contest in which everyone rolls alone."""

    def __init__(self, contest: Contest) -> None:
        self.quorum = contest.quorum
        self.against = adder_for(contest.against)
        least_against = self.against.lowest
        most_against = least_against + spread(contest.against)
        cells_for = {roll: Cells(roll, contest) for roll in set(contest.rolls)}
        lowest = min(cells.lowest for cells in cells_for.values()) - most_against
        highest = max(cells.highest for cells in cells_for.values()) - least_against
        self.telling = telling_range(lowest, highest, contest.slack)
        # Just past the telling range is as good as never or always, and lets small
        # integers do.
        never = self.telling.start - 1 + least_against
        always = self.telling.stop + most_against
        furthest = max(abs(never), abs(always))
        small_type = np.min_scalar_type(-furthest - 1)
        reaches_for = {
            roll: cells.reaches.clip(never, always).astype(small_type)
            for roll, cells in cells_for.items()
        }
        self.rolls = [(cells_for[roll], reaches_for[roll]) for roll in contest.rolls]

    def _reaches(self, bits: Bits, trials: int) -> Iterator[Integers]:
        """For each bar and trial, the most that can be needed with a quorum clearing.

        It gives a chunk of the trials at a time.
        """
        chunk = max(CHUNK // self.quorum, 2**12)
        for count in chunks(trials, chunk):
            # The best few so far, in falling order. Each new roll sinks to its place.
            best: list[Rolled] = []
            for cells, by_cell in self.rolls:
                new = by_cell.take(cells.roll(bits, count), axis=1)
                for place, old in enumerate(best):
                    best[place] = np.maximum(old, new)
                    new = np.minimum(old, new)
                if len(best) < self.quorum:
                    best.append(new)
            against = self.against.roll(bits, count).astype(np.int64)
            against += self.against.lowest
            yield best[-1] - against

    def count(self, bits: Bits, trials: int) -> Integers:
        """How far each bar is cleared. The two end bins stand for never and always."""
        never = self.telling.start - 1
        bins = len(self.telling) + 1
        counts = np.zeros((3, bins), np.int64)
        for reached in self._reaches(bits, trials):
            places = np.clip(reached - never, 0, bins - 1)
            counts += [np.bincount(bar, minlength=bins) for bar in places]
        return counts

    def read(self, counts: Floats) -> Curve:
        bars = Histogram(0, counts).tails()[:, :, 1:-1]
        return Curve(self.telling.start, read_bars(bars))

    def degrees(self, bits: Bits, count: int, needed: int | Integers) -> Rolled:
        reached = np.concatenate(list(self._reaches(bits, count)), axis=1)
        return degrees_of(reached, np.clip(needed, self.telling[0], self.telling[-1]))

    def degree_counts(self, bits: Bits, count: int, needed: int) -> Rolled:
        counts = np.zeros(4, np.int64)
        for size in chunks(count):
            counts += np.bincount(self.degrees(bits, size, needed), minlength=4)
        return counts


@lru_cache(maxsize=32)
def sampler(contest: Contest) -> TotalSampler | GroupSampler:
    return GroupSampler(contest) if contest.is_group else TotalSampler(contest)


@lru_cache(maxsize=32)
def dice_in(contest: Contest) -> int:
    """A measure of the time that one trial takes."""
    throws = list(contest.against)
    for roll in contest.rolls:
        throws += roll.throws
    dice = 0
    for throw, count in throws:
        times = 2 * count if throw.edge else count
        dice += times * dice_count(throw.dice)
    # In a group, each further roll must be ranked among the best.
    ranking = (5 + contest.quorum) * (len(contest.rolls) - 1)
    return dice + ranking
