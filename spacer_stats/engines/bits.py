"""Fair dice from raw random bits, several dice to each 16-bit code.

A table lists every combination of some dice equally often, and a code picks one. Codes past the last
whole round of combinations are drawn again, so no face is favoured. To fill the tables, a die is
split as percentile dice are: a d20 is a five-sided and two two-sided pieces, each with its own step.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rolled = NDArray[np.integer[Any]]
# Equally likely values, from 0 up.
Piece = tuple[int, ...]

CODES = 2**16


class Bits:
    """One stream. numpy promises that raw bits never change, but not that its Generator methods don't."""

    def __init__(self, seed: int, digest: int, block: int) -> None:
        self._raw = np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(digest, block))).random_raw

    def codes(self, count: int, limit: int) -> Rolled:
        """Codes that are equally likely to be any number below the limit."""
        spare = count * (CODES - limit) * 9 // (8 * limit) + 16
        drawn = self._raw((count + spare) // 4 + 1).astype("<u8", copy=False).view("<u2")
        codes, spares = drawn[:count], drawn[count:]
        if limit < CODES and (rejected := (codes >= limit).nonzero()[0]).size:
            spares = spares[spares < limit]
            enough = spares.size >= rejected.size
            codes[rejected] = spares[: rejected.size] if enough else self.codes(rejected.size, limit)
        return codes

    def below(self, sides: int, count: int) -> Rolled:
        rounds = CODES // sides
        return self.codes(count, rounds * sides).astype(np.int32) // rounds

    def pick(self, table: Rolled, count: int) -> Rolled:
        # No code is out of range; "wrap" is only the mode with the fastest loop.
        return table.take(self.codes(count, len(table)), mode="wrap")


@lru_cache(maxsize=512)
def tables_for(sides: tuple[tuple[int, int], ...], first: Piece) -> tuple[tuple[Piece, ...], ...]:
    """The pieces of each table, for so many dice of so many sides, and one piece that stays whole."""
    steps: dict[int, list[int]] = {}
    for size, count in sides:
        step = 1
        for prime in _prime_factors(size):
            steps.setdefault(prime, []).extend([step] * count)
            step *= prime
    tables: list[tuple[Piece, ...]] = []
    while not tables or any(steps.values()):
        whole = () if tables else (first,)
        room = CODES // math.prod(map(len, whole))
        primes = _fullest(tuple((prime, min(len(left), 16)) for prime, left in steps.items()), room)
        pieces = [tuple(range(0, prime * (step := steps[prime].pop()), step)) for prime in primes]
        tables.append((*whole, *pieces))
    return tuple(tables)


@lru_cache(maxsize=256)
def table(pieces: tuple[Piece, ...]) -> Rolled:
    sums = np.zeros(1, np.min_scalar_type(sum(map(max, pieces))))
    for piece in pieces:
        sums = np.add.outer(np.array(piece, sums.dtype), sums).ravel()
    return np.tile(sums, CODES // len(sums))


@lru_cache(maxsize=512)
def _fullest(available: tuple[tuple[int, int], ...], room: int) -> tuple[int, ...]:
    """The primes, of those available, with the largest product that fits."""
    best: dict[int, tuple[int, ...]] = {1: ()}
    for prime, count in available:
        for product, primes in list(best.items()):
            for used in range(1, count + 1):
                if product * prime**used > room:
                    break
                best[product * prime**used] = primes + (prime,) * used
    return best[max(best)]


def _prime_factors(number: int) -> list[int]:
    factors: list[int] = []
    for prime in range(2, number + 1):
        while number % prime == 0:
            factors.append(prime)
            number //= prime
    return factors
