"""From a wanted chance back to a difficulty or a score."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .. import inputs
from ..checks.check import Check
from ..checks.members import Participant
from ..checks.scene import Options, listed_helpers
from ..errors import SpacerError
from ..rules import RulesLike, load_rules
from ..words import percent
from .columns import table_of
from .grid import Grid, require_rows
from .measure import ROUNDING, successes, telling_difficulties
from .sweeps import sweep

RUNGS = (0.95, 0.8, 0.65, 0.5, 0.35, 0.2, 0.05)


def difficulty_for(
    action: str,
    who: Participant,
    success: float | str = 0.65,
    *,
    helpers: Iterable[Participant] = (),
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> int:
    """The highest difficulty that leaves at least this chance of success."""
    wanted = inputs.chance(success, "success")
    (case,) = Grid(action, [who], helpers=[listed_helpers(helpers)], options=options).cases(load_rules(rules))
    ((difficulty, chance),) = _highest(case.check, [wanted])
    if difficulty is None:
        problem = "Every difficulty leaves" if _reaches(chance, wanted) else "No difficulty leaves"
        raise SpacerError(f"{problem} a chance of {percent(wanted)}: it levels off at {percent(chance)}.")
    return difficulty


def score_for(
    action: str,
    success: float | str = 0.65,
    *,
    difficulty: int | str | None = None,
    helpers: Iterable[Participant] = (),
    opponent: Participant | None = None,
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> int:
    """The lowest score that has at least this chance of success."""
    wanted, rules = inputs.chance(success, "success"), load_rules(rules)
    axes: dict[str, Any] = {"helpers": [listed_helpers(helpers)], "opponent": [opponent], **options}
    table = sweep(
        action, difficulty=None if difficulty is None else rules.difficulty(difficulty), rules=rules, **axes
    )
    enough = table["score"][_reaches(table["success"], wanted)]
    if enough.empty:
        raise SpacerError(
            f"No score has a chance of {percent(wanted)}: the best is {percent(table['success'].max())}."
        )
    return int(enough.min())


def ladder(
    action: str,
    *,
    score: Any = None,
    success: Any = RUNGS,
    helpers: Iterable[Participant] = (),
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """For a GM's screen: the highest difficulty that leaves each score each `wanted` chance.

    `success` is the true chance there. The difficulty is missing where there is no highest one.
    """
    rules = load_rules(rules)
    rungs = [inputs.chance(each, "success") for each in inputs.axis(success, "success")]
    scores = rules.distinct_scores if score is None else score
    grid = Grid(action, scores, helpers=[listed_helpers(helpers)], options=options)
    require_rows(grid.rows(rules) * len(rungs))
    cases = list(grid.cases(rules))
    found = [_highest(case.check, rungs) for case in cases]
    cases = [
        case._replace(difficulties=[each for each, _ in row]) for case, row in zip(cases, found, strict=True)
    ]
    chances = [np.nan if difficulty is None else chance for row in found for difficulty, chance in row]
    return table_of(cases, {"wanted": rungs * len(cases), "success": chances})


def _reaches(chances: Any, wanted: float) -> Any:
    # Rounding error is forgiven, except that certain must mean certain.
    return chances >= (wanted * (1 - ROUNDING) if wanted < 1 else 1)


def _highest(check: Check, rungs: list[float]) -> list[tuple[int | None, float]]:
    """Each difficulty and its true chance or, where there is none, the chance that it levels off at."""
    difficulties = telling_difficulties(check)
    chances = successes(check, difficulties)
    found: list[tuple[int | None, float]] = []
    for wanted in rungs:
        enough = int(np.count_nonzero(_reaches(chances, wanted)))
        difficulty = difficulties[enough - 1] if 0 < enough < len(chances) else None
        found.append((difficulty, float(chances[max(enough - 1, 0)])))
    return found
