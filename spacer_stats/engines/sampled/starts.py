"""One sample of a scene, in which a value starts differently from trial to trial.

A small sample costs nearly as much as a large one, so this is far quicker than a sample
for each start.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..program.interpreter import HABIT_POLICY, Interpreter
from ..program.program import Program
from ..runs import Column, Place
from ..sampling import Sampling
from .bits import Bits
from .blocks import in_blocks
from .runs import RolledRuns
from .scenes import Threads, job_of, play_block

# For each start, how many of its trials stopped at each place.
Stops = dict[int, Counter[Place]]


def stops_by_start(
    program: Program,
    column: Column,
    starts: Sequence[int],
    max_attempts: int,
    sampling: Sampling,
) -> Stops:
    """Each start gets about the `sampling`'s trials, played by habit."""
    edition = program.tallying
    interpreter = Interpreter(edition, HABIT_POLICY)
    threads = Threads()

    def one_block(job: int, bits: Bits, count: int) -> Stops:
        of_each_trial = np.resize(starts, count)
        given = {column: of_each_trial}
        _, ends = play_block(
            program, interpreter, bits, count, max_attempts, threads, given
        )
        stops: Stops = {start: Counter() for start in starts}
        for place, runs in ends.items():
            assert isinstance(runs, RolledRuns)
            found, counts = np.unique(of_each_trial[runs.rows], return_counts=True)
            for start, trials in zip(found.tolist(), counts.tolist(), strict=True):
                stops[start][place] = trials
        return stops

    total: Stops = defaultdict(Counter)
    job = job_of(program, edition, sampling.trials * len(starts))
    with threads, in_blocks(one_block, [job], sampling) as blocks:
        for _, stops in blocks:
            for start, places in stops.items():
                total[start].update(places)
    return total
