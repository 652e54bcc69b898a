"""A scene's program, played with runs that roll their dice."""

import copy
import threading
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import nullcontext
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..program.interpreter import Interpreter, Policy
from ..program.program import Added, Edition, Program
from ..runs import MEMO, Column, Outcome, Place, Runs, Values
from ..sampling import Sampling
from .bits import Bits
from .blocks import Job, in_blocks
from .runs import RolledRuns, Trials
from .selection import Masked

# A run takes about as long as rolling so many dice, and more with many values. It sets
# the size of a block.
RUN_IN_DICE = 150
COLUMN_IN_DICE = 8
MADE = Column("attempts of this run", kind=MEMO)
# A batch this small is mostly Python's work. Two threads at that would hand Python's
# lock to and fro at every call to numpy, which takes longer than taking turns.
SMALL_BATCH = 2**14


class MayRunOutError(Exception):
    """Some run may have used all its attempts, and none has been counting them."""


class Threads:
    """What the threads of one sample share. Leaving it tells them to stop.

    So after Ctrl-C or an error, the others do not play their blocks out.
    """

    def __init__(self) -> None:
        self.stop = threading.Event()
        self.turn = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop.set()


def play_through(
    interpreter: Interpreter,
    runs: Runs,
    max_attempts: int,
    threads: Threads,
    *,
    counts_attempts: bool,
) -> dict[Place, Runs]:
    """The runs that stop at each place.

    It goes round the places in the order that they were first met, so that runs gather
    in large batches. Counting each run's attempts is slow and seldom matters. Without
    it, `most` bounds those at a place.
    """
    start = interpreter.edition.start
    going = {start: [runs]}
    stopped: dict[Place, list[Runs]] = defaultdict(list)
    most = Counter({start: -1})
    while any(going.values()) and not threads.stop.is_set():
        for place in _as_they_come(going):
            batch: Runs | None = going[place][0].joined(going[place])
            going[place] = []
            made = most.pop(place)
            if batch and made >= max_attempts:
                if not counts_attempts:
                    raise MayRunOutError
                spent, batch = batch.split(batch[MADE] >= max_attempts)
                if spent:
                    stopped[place].append(spent)
            if not batch:
                continue
            if counts_attempts and place != start:
                batch.write(
                    MADE,
                    np.add(batch[MADE], 1, dtype=np.int32),
                    range(max_attempts + 1),
                )
            with threads.turn if len(batch) < SMALL_BATCH else nullcontext():
                arrivals = list(interpreter.resume(place, batch))
            for following, moved in arrivals:
                if following.ending:
                    stopped[following].append(moved)
                else:
                    going.setdefault(following, []).append(moved)
                    most[following] = max(most[following], made + 1)
    return {place: _without_roles(parts) for place, parts in stopped.items()}


def _without_roles(parts: list[Runs]) -> Runs:
    bare = [part.with_roles({}) for part in parts]
    return bare[0].joined(bare)


def _as_they_come(going: dict[Place, list[Runs]]) -> Iterator[Place]:
    """Each place that has runs waiting, even if they came after the round began."""
    seen = 0
    while seen < len(going):
        for place in list(going)[seen:]:
            seen += 1
            if going[place]:
                yield place


def new_trials(program: Program, bits: Bits, count: int) -> Trials:
    starting = {
        each: program.starting.get(each, 0)
        for each in [*program.values, *program.counts]
    }
    return Trials(starting, program.owners, bits, count)


def job_of(program: Program, edition: Edition, trials: int) -> Job:
    size = len(edition.state) + len(program.counts)
    return Job((), max(RUN_IN_DICE, COLUMN_IN_DICE * size), trials)


def play_block(
    program: Program,
    interpreter: Interpreter,
    bits: Bits,
    count: int,
    max_attempts: int,
    threads: Threads,
    given: Mapping[Column, Values] = {},
) -> tuple[Trials, dict[Place, Runs]]:
    """`given` has, for some columns, each trial's own start."""

    def played(bits: Bits, counts_attempts: bool) -> tuple[Trials, dict[Place, Runs]]:
        trials = new_trials(program, bits, count)
        runs = RolledRuns(trials, Masked(np.ones(count, bool)), {})
        for column, starts in given.items():
            runs.write(column, starts, range(starts.min(), starts.max() + 1))
        ends = play_through(
            interpreter, runs, max_attempts, threads, counts_attempts=counts_attempts
        )
        return trials, ends

    same_bits = copy.deepcopy(bits)
    try:
        return played(bits, counts_attempts=False)
    except MayRunOutError:
        # With other dice, the blocks that were played twice would lean towards short
        # runs.
        return played(same_bits, counts_attempts=True)


class Final(NamedTuple):
    """A value that a column may have at an ending."""

    column: Column
    ending: str
    value: int


class Counts(NamedTuple):
    """How many trials stopped at each place, how often each event came, and how many
    had each final value.
    """

    places: Counter[Place]
    events: Counter[Hashable]
    finals: Counter[Final]


class Sample:
    """A tallied count has no column until its distribution is asked for.

    Then the trials are replayed.
    """

    def __init__(
        self, program: Program, policy: Policy, max_attempts: int, sampling: Sampling
    ) -> None:
        self.program = program
        self.policy = policy
        self.max_attempts = max_attempts
        self.sampling = sampling
        kept = [each for each in program.counts if each not in program.tallied]
        self._first = self._counts(program.tallying, [*program.values, *kept])

    @cached_property
    def _replayed(self) -> Counts:
        return self._counts(self.program.whole, self.program.tallied)

    def outcome(self) -> Outcome:
        trials = self.sampling.trials
        return Outcome(
            places={
                place: count / trials for place, count in self._first.places.items()
            },
            events=self._averages(self._first),
            totals=self._totals,
            mean=self._mean,
            details=lambda: self._averages(self._counts(self.program.detailed, [])),
        )

    def _averages(self, counts: Counts) -> dict[Hashable, float]:
        trials = self.sampling.trials
        return {event: count / trials for event, count in counts.events.items()}

    def _totals(self, column: Column) -> Mapping[str, Mapping[int, float]]:
        counts = self._replayed if column in self.program.tallied else self._first
        totals: dict[str, dict[int, float]] = defaultdict(dict)
        for final, count in counts.finals.items():
            if final.column == column:
                totals[final.ending][final.value] = count / self.sampling.trials
        return totals

    def _mean(self, column: Column) -> float:
        if column in self.program.tallied:
            return (
                self.program.starting.get(column, 0)
                + self._first.events[Added(column)] / self.sampling.trials
            )
        return sum(
            value * share
            for each in self._totals(column).values()
            for value, share in each.items()
        )

    def _counts(self, edition: Edition, columns: list[Column]) -> Counts:
        interpreter = Interpreter(edition, self.policy)
        threads = Threads()
        job = job_of(self.program, edition, self.sampling.trials)
        total = Counts(Counter(), Counter(), Counter())

        def one_block(_: int, bits: Bits, count: int) -> Counts:
            return self._one_block(interpreter, columns, bits, count, threads)

        with threads, in_blocks(one_block, [job], self.sampling) as blocks:
            for _, counts in blocks:
                total.places.update(counts.places)
                total.events.update(counts.events)
                total.finals.update(counts.finals)
        return total

    def _one_block(
        self,
        interpreter: Interpreter,
        columns: list[Column],
        bits: Bits,
        count: int,
        threads: Threads,
    ) -> Counts:
        trials, ends = play_block(
            self.program, interpreter, bits, count, self.max_attempts, threads
        )
        finals = Counter[Final]()
        for place, runs in ends.items():
            interpreter.close(place, runs)
            for column in columns:
                values = runs[column]
                lowest = int(values.min())
                counts = np.bincount(np.subtract(values, lowest, dtype=np.intp))
                for above in np.flatnonzero(counts).tolist():
                    finals[Final(column, place.ending, lowest + above)] += int(
                        counts[above]
                    )
        return Counts(
            Counter({place: len(runs) for place, runs in ends.items()}),
            trials.events,
            finals,
        )
