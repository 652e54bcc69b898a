"""Rolling dice and pools, many trials at once."""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...chance.dice import Combined, Dice, Die, Term
from ...chance.operations import operate
from ..contests import Pool, Throw, gather, spread
from .bits import CHUNK, CODES, Bits, Piece, Rolled, chunks, layout_for, lookup, ways_of

FEW_LOOKUPS = 5
# A look-up with more ways than this would waste too many of its codes.
MOST_WAYS = CODES // 4
# A piece that adds nothing.
NO_PIECE = (0,)


def roll_dice(dice: Dice, bits: Bits, count: int) -> Rolled:
    if not dice.terms:
        return np.full(count, dice.flat, np.int32)
    adder, lowest = _adder_of(dice)
    return np.add(adder.roll(bits, count), lowest, dtype=np.int32)


@lru_cache(maxsize=32)
def _adder_of(dice: Dice) -> tuple["Adder", int]:
    pool, flat = gather([(Throw(dice), 1)])
    adder = adder_for(pool)
    return adder, adder.lowest + flat


class ByCase(NamedTuple):
    """The `totals` of several lots of dice, end to end, with one for each way to fall.

    So runs that roll different dice need not be parted.
    """

    totals: Rolled
    starts: Rolled
    ways: Rolled

    def roll(self, cases: Rolled, bits: Bits) -> Rolled:
        places = bits.each_below(self.ways.take(cases, mode="wrap"))
        places += self.starts.take(cases, mode="wrap")
        return self.totals.take(places, mode="wrap")


@lru_cache(maxsize=256)
def by_case(lots: tuple[Dice, ...]) -> ByCase | None:
    """None unless each lot has few ways to fall."""
    tables = []
    for dice in lots:
        totals = _even_totals(dice)
        if totals is None:
            return None
        tables.append(totals)
    ways = np.array([len(each) for each in tables], np.int32)
    starts = ways.cumsum(dtype=np.int32) - ways
    return ByCase(np.concatenate(tables).astype(np.int32), starts, ways)


def roll_throw(throw: Throw, bits: Bits, count: int) -> Rolled:
    result = roll_dice(throw.dice, bits, count)
    if throw.edge:
        keep = np.maximum if throw.edge > 0 else np.minimum
        result = keep(result, roll_dice(throw.dice, bits, count))
    return result if throw.sign > 0 else -result


def _roll_faces(die: Die, bits: Bits, count: int) -> Rolled:
    """The face that each throw ends on, after any rerolls."""
    faces = bits.below(die.sides, count) + die.low
    if not die.rerolls:
        return faces
    first, last = die.rerolls
    again = np.flatnonzero((faces >= first) & (faces <= last))
    if die.until_other:
        # Rolling until it is something else is one roll among the other faces.
        gap = die.rerolled_sides
        others = bits.below(die.sides - gap, again.size) + die.low
        faces[again] = others + gap * (others >= first)
    else:
        faces[again] = bits.below(die.sides, again.size) + die.low
    return faces


def _roll_die(die: Die | Combined, bits: Bits, count: int) -> Rolled:
    if isinstance(die, Combined):
        parts = [roll_dice(part, bits, count) for part in die.parts]
        return np.asarray(operate(die.operation, parts, die.numbers), np.int32)
    faces = _roll_faces(die, bits, count)
    total = die.worth(faces)
    if die.explodes:
        exploding = np.flatnonzero(faces == die.high)
        for _ in range(die.explosions):
            if not exploding.size:
                break
            faces = _roll_faces(die, bits, exploding.size)
            total[exploding] += die.worth(faces)
            exploding = exploding[faces == die.high]
    return np.asarray(die.finished(total), np.int32)


def _roll_term(term: Term, bits: Bits, count: int) -> Rolled:
    sums = []
    for size in chunks(count, CHUNK // term.number):
        results = _roll_die(term.die, bits, size * term.number)
        sums.append(_kept_sum(term, results.reshape(term.number, size)))
    return np.concatenate(sums)


def _kept_sum(term: Term, results: Rolled) -> Rolled:
    """`results` has a row for each die, and a column for each trial."""
    if term.kept == 1:
        only = results.min(axis=0) if term.keep < 0 else results.max(axis=0)
        return np.asarray(only)
    results.sort(axis=0)
    kept = results[-term.kept :] if term.keep > 0 else results[: term.kept]
    return np.asarray(kept.sum(axis=0))


def plain_die(throw: Throw) -> Die | None:
    """The die, if the throw is a single die with equally likely faces."""
    if throw.edge or len(throw.dice.terms) != 1:
        return None
    (term,) = throw.dice.terms
    if term.number == 1 and isinstance(term.die, Die) and term.die.is_plain:
        return term.die
    return None


@lru_cache(maxsize=256)
def _even_totals(dice: Dice) -> Rolled | None:
    """The total for each way that dice fall, if those are few and equally likely."""
    totals: Rolled = np.array([dice.flat])
    for term in dice.terms:
        results = _even_results(term.die)
        if term.keep or results is None:
            return None
        if len(totals) * len(results) ** term.number > MOST_WAYS:
            return None
        for _ in range(term.number):
            totals = np.add.outer(totals, term.sign * results).ravel()
    return totals


def _even_results(die: Die | Combined) -> Rolled | None:
    """Likewise for one die. A likelier result is listed more often."""
    if isinstance(die, Die):
        return np.arange(die.low, die.high + 1) if die.is_plain else None
    parts = []
    for part in die.parts:
        totals = _even_totals(part)
        if totals is None:
            return None
        parts.append(totals)
    if math.prod(map(len, parts)) > MOST_WAYS:
        return None
    ways = [each.ravel() for each in np.meshgrid(*parts)]
    by_way = np.asarray(operate(die.operation, ways, die.numbers), int)
    results, counts = np.unique(by_way, return_counts=True)
    return results.repeat(counts // np.gcd.reduce(counts))


def _piece(throw: Throw) -> Piece | None:
    """A combination of a few dice, such as aid, goes into a look-up as a die would."""
    if throw.edge or not isinstance(throw.dice.terms[0].die, Combined):
        return None
    totals = _even_totals(throw.dice)
    if totals is None:
        return None
    above_lowest = throw.sign * totals - throw.lowest
    return tuple(above_lowest.tolist())


def _layout(
    sides: Counter[int], first: Piece, pieces: list[Piece]
) -> list[tuple[Piece, ...]]:
    """The pieces of each look-up: the plain dice's, and then the others as they fit."""
    layout = list(layout_for(tuple(sorted(sides.items())), first))
    for piece in pieces:
        if ways_of(layout[-1]) * len(piece) <= MOST_WAYS:
            layout[-1] += (piece,)
        else:
            layout.append((piece,))
    return layout


class Adder:
    """Rolls a pool and one more piece, as a distance above the pool's lowest total.

    Every result, with whatever the caller adds to it, stays below `size`.
    """

    def __init__(self, pool: Pool, first: Piece = NO_PIECE, size: int = 0) -> None:
        self.lowest = sum(throw.lowest * count for throw, count in pool)
        self.others: list[tuple[Throw, int]] = []  # those that no look-up can hold
        sides: Counter[int] = Counter()
        pieces: list[Piece] = []
        for throw, count in pool:
            if die := plain_die(throw):
                # Counted from its lowest, a die is the same added or subtracted.
                sides[die.sides] += count
            elif piece := _piece(throw):
                pieces += [piece] * count
            else:
                self.others.append((throw, count))
        layout = _layout(sides, first, pieces)
        # With many look-ups, most trials would be spoiled by one or another.
        spoiled = size if len(layout) <= FEW_LOOKUPS else 0
        largest = max(size, spread(pool)) + spoiled * len(layout)
        self.dtype = np.min_scalar_type(largest)
        self.lookups = [lookup(each, spoiled, len(layout)) for each in layout]
        self.combinations = math.prod(map(ways_of, layout))

    def roll(self, bits: Bits, count: int, spoil: bool = False) -> Rolled:
        """With `spoil`, a trial may come to `size` or more, and must be thrown away."""
        total = self.lookups[0].roll(bits, count, spoil).astype(self.dtype, copy=False)
        for each in self.lookups[1:]:
            total += each.roll(bits, count, spoil)
        for throw, times in self.others:
            for _ in range(times):
                if throw.edge:
                    rolled = roll_throw(throw, bits, count)
                else:
                    rolled = throw.sign * _roll_term(throw.dice.terms[0], bits, count)
                total += (rolled - throw.lowest).astype(self.dtype)
        return total


adder_for = lru_cache(maxsize=32)(Adder)


def dice_count(dice: Dice) -> int:
    """A measure of the time to roll: a die outside the look-ups costs ten inside."""
    count = 0
    for die, number, keep, _ in dice.terms:
        if isinstance(die, Combined):
            cost = 10 + sum(map(dice_count, die.parts))
        elif die.is_plain and not keep:
            cost = 1
        else:
            cost = 10
        count += number * cost
    return count
