"""Rolling dice, pools and contests, many trials at once."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from ..checks.plain import Contest, Pool, Roll, Throw, gather, spread
from ..degrees import Integers, telling_range
from ..notation import Dice, Die, Term
from .bits import BYTES, CHUNK, Bits, Piece, Rolled, table, tables_for

FEW_TABLES = 5


def chunks(count: int, size: int = CHUNK) -> list[int]:
    return [min(size, count - start) for start in range(0, count, size)]


def roll_dice(dice: Dice, bits: Bits, count: int) -> Rolled:
    pool, flat = gather([(Throw(dice), 1)])
    adder = _adder(pool)
    return np.add(adder.roll(bits, count), adder.lowest + flat, dtype=np.int32)


def roll_throw(throw: Throw, bits: Bits, count: int) -> Rolled:
    result = roll_dice(throw.dice, bits, count)
    if throw.edge:
        keep = np.maximum if throw.edge > 0 else np.minimum
        result = keep(result, roll_dice(throw.dice, bits, count))
    return result if throw.sign > 0 else -result


def _roll_once(die: Die, bits: Bits, count: int) -> Rolled:
    faces = bits.below(die.sides, count) + die.low
    if die.rerolls:
        again = np.flatnonzero((faces >= die.rerolls[0]) & (faces <= die.rerolls[1]))
        faces[again] = bits.below(die.sides, again.size) + die.low
    return faces


def _roll_die(die: Die, bits: Bits, count: int) -> Rolled:
    total = _roll_once(die, bits, count)
    exploding = np.flatnonzero(total == die.high) if die.explodes else np.arange(0)
    for _ in range(die.explosions):
        if not exploding.size:
            break
        faces = _roll_once(die, bits, exploding.size)
        total[exploding] += faces
        exploding = exploding[faces == die.high]
    return total


def _roll_term(term: Term, bits: Bits, count: int) -> Rolled:
    sums = []
    for size in chunks(count, CHUNK // term.number):
        faces = _roll_die(term.die, bits, size * term.number).reshape(term.number, size)
        if term.kept == 1:
            sums.append(faces.min(axis=0) if term.keep < 0 else faces.max(axis=0))
        else:
            faces.sort(axis=0)
            sums.append((faces[-term.kept :] if term.keep > 0 else faces[: term.kept]).sum(axis=0))
    return np.concatenate(sums)


def _plain_die(throw: Throw) -> Die | None:
    """The die, if the throw is a single die with equally likely faces."""
    if throw.edge or len(throw.dice.terms) != 1:
        return None
    term = throw.dice.terms[0]
    return None if term.number > 1 or term.die.rerolls or term.die.explodes else term.die


class _Adder:
    """Rolls a pool and one more piece, as a distance above the pool's lowest total.

    Every result, with whatever the caller adds to it, stays below `size`.
    """

    def __init__(self, pool: Pool, first: Piece = (0,), size: int = 0) -> None:
        self.lowest = sum(throw.lowest * count for throw, count in pool)
        self.others = [(throw, count) for throw, count in pool if not _plain_die(throw)]
        # Counted from its lowest, a die that is subtracted is the same as one that is added.
        sides: Counter[int] = Counter()
        for throw, count in pool:
            if die := _plain_die(throw):
                sides[die.sides] += count
        layout = tables_for(tuple(sorted(sides.items())), first)
        # With many tables, most trials would be spoiled by one or another.
        spoiled = size if len(layout) <= FEW_TABLES else 0
        self.dtype = np.min_scalar_type(max(size, spread(pool)) + spoiled * len(layout))
        self.tables = [table(pieces, spoiled) for pieces in layout]
        self.combinations = math.prod(len(piece) for pieces in layout for piece in pieces)

    def roll(self, bits: Bits, count: int, spoil: bool = False) -> Rolled:
        """With `spoil`, a trial may come back as `size` or more, and must then be thrown away."""
        total = self.tables[0].roll(bits, count, spoil).astype(self.dtype, copy=False)
        for each in self.tables[1:]:
            total += each.roll(bits, count, spoil)
        for throw, times in self.others:
            for _ in range(times):
                if throw.edge:
                    rolled = roll_throw(throw, bits, count)
                else:
                    rolled = throw.sign * _roll_term(throw.dice.terms[0], bits, count)
                total += (rolled - throw.lowest).astype(self.dtype)
        return total


_adder = lru_cache(maxsize=32)(_Adder)


class Cells:
    """Rolls one total for each trial, as its cell in a histogram with a row for each kind of natural."""

    def __init__(self, roll: Roll, naturals: tuple[int, int]) -> None:
        base = roll.base.dice
        faces = np.arange(base.lowest, base.highest + 1)
        self.width = len(faces) + spread(roll.pool)
        self.size = 3 * self.width
        kinds = (faces > naturals[0]).astype(int) + (faces >= naturals[1])
        self.base_cells = kinds * self.width + faces - base.lowest
        # A plain base die goes into the first table with the other dice; any other is rolled apart.
        if _plain_die(roll.base) and base.terms[0].sign > 0:
            self.base, self.adder = None, _adder(roll.pool, tuple(self.base_cells.tolist()), self.size)
        else:
            self.base, self.adder = roll.base, _adder(roll.pool, (0,), self.size)
        self.base_cells = self.base_cells.astype(self.adder.dtype)
        self.lowest = base.lowest + self.adder.lowest + roll.flat

    def roll(self, bits: Bits, count: int, spoil: bool = False) -> Rolled:
        cells = self.adder.roll(bits, count, spoil)
        if self.base:
            cells += self.base_cells.take(roll_throw(self.base, bits, count) - self.base.lowest)
        return cells

    def count(self, bits: Bits, trials: int) -> Integers:
        """How many of so many trials fall in each cell."""
        counts, adder = np.zeros(self.size, np.int64), self.adder
        fits_a_byte = adder.combinations <= BYTES and not adder.others and not self.base
        chunk = 2 * CHUNK if len(adder.tables) < 4 else CHUNK  # many tables leave less of the cache
        while left := trials - int(counts.sum()):
            if fits_a_byte:
                # Each byte is one trial's dice. Those past the last whole round of the table are dropped.
                fair = BYTES - BYTES % adder.combinations
                np.add.at(counts, adder.tables[0].sums[:fair], bits.byte_counts(left)[:fair])
            else:
                cells = self.roll(bits, min(left, chunk), spoil=True)
                counts += np.bincount(cells, minlength=self.size)[: self.size]
        return counts


class Roller:
    """Rolls a contest."""

    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        distinct = {roll: Cells(roll, contest.naturals) for roll in set(contest.rolls)}
        self.members = [distinct[roll] for roll in contest.rolls]
        self.against = _adder(contest.against)
        lowest = min(cells.lowest for cells in self.members) - self.against.lowest - spread(contest.against)
        highest = max(cells.lowest + cells.width - 1 for cells in self.members) - self.against.lowest
        self.telling = telling_range(lowest, highest, contest.slack)
        # Just past the telling range is as good as never or always, and lets small integers do.
        never, always = (
            self.telling.start - 1 + self.against.lowest,
            self.telling.stop + self.against.lowest + spread(contest.against),
        )
        dtype = np.min_scalar_type(-max(abs(never), abs(always)) - 1)
        # For each bar and cell, the most that can be needed with the bar still cleared.
        slack = np.array(contest.slack).T[:, :, None]
        self.reaches = {
            cells: (slack + cells.lowest + np.arange(cells.width)).reshape(3, -1)
            for cells in distinct.values()
        }
        self._small = {
            cells: reach.clip(never, always).astype(dtype) for cells, reach in self.reaches.items()
        }

    def group_reaches(self, bits: Bits, count: int) -> Integers:
        """For each bar and trial, the most that can be needed with enough rolls still clearing it."""
        # The best few so far, in falling order. Each new roll sinks to its place.
        best: list[Rolled] = []
        for cells in self.members:
            new = self._small[cells].take(cells.roll(bits, count), axis=1)
            for place, old in enumerate(best):
                best[place], new = np.maximum(old, new), np.minimum(old, new)
            best = [*best, new][: self.contest.quorum]
        reached: Integers = best[-1] - (self.against.roll(bits, count).astype(np.int64) + self.against.lowest)
        return reached

    def group_chunks(self, count: int) -> list[int]:
        return chunks(count, max(CHUNK // self.contest.quorum, 2**12))

    def degrees(self, bits: Bits, count: int, needed: int) -> Rolled:
        """Each trial's degree, from 0 for a critical failure: how many bars it clears."""
        if len(self.members) > 1:
            needed = min(max(needed, self.telling[0]), self.telling[-1])
            parts = [self.group_reaches(bits, size) >= needed for size in self.group_chunks(count)]
            return np.concatenate([cleared.sum(axis=0, dtype=np.uint8) for cleared in parts])
        by_cell, (cells,) = self._by_cell(needed), self.members
        return np.concatenate([by_cell.take(cells.roll(bits, size), mode="wrap") for size in chunks(count)])

    def degree_counts(self, bits: Bits, count: int, needed: int) -> list[int]:
        """How many trials have each degree, which is quicker to find than which ones do."""
        if len(self.members) > 1:
            counts = np.bincount(self.degrees(bits, count, needed), minlength=4)
        else:
            counts = np.bincount(self._by_cell(needed), self.members[0].count(bits, count), minlength=4)
        return [int(each) for each in counts]

    def only_degree(self, needed: int) -> int | None:
        """The degree, if the dice are too far from what is needed to make any difference."""
        if len(self.members) > 1:
            return None
        degrees = self._by_cell(needed)
        return int(degrees[0]) if degrees.min() == degrees.max() else None

    def _by_cell(self, needed: int) -> Rolled:
        degrees: Rolled = (self.reaches[self.members[0]] >= needed).sum(axis=0, dtype=np.uint8)
        return degrees


roller = lru_cache(maxsize=32)(Roller)


def dice_count(dice: Dice) -> int:
    """A measure of the time that rolling takes: a die outside the tables costs about ten inside."""
    return sum(
        term.number * (10 if term.keep or term.die.rerolls or term.die.explodes else 1) for term in dice.terms
    )


def dice_in(contest: Contest) -> int:
    pools = [contest.against, *(((roll.base, 1), *roll.pool) for roll in contest.rolls)]
    dice = sum(
        dice_count(throw.dice) * count * (1 + abs(throw.edge)) for pool in pools for throw, count in pool
    )
    return dice + (5 + contest.quorum) * (len(contest.rolls) - 1)
