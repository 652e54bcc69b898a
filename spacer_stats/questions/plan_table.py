"""Every choice that best play makes, as a table."""

from typing import Any

import numpy as np
import pandas as pd

from ..chance.degrees import Integers
from ..chance.metrics import AVERAGE, POINTS, Metric
from ..engines.runs import MEMO, NOBODY, Column
from ..scenes.endings import WAS_OUT
from ..scenes.fights.making import MARKED, TIMES
from ..scenes.fights.turns import IN_THE_ORDER
from ..scenes.names import Names
from ..scenes.rounds import IN_THE_ROUND, PAID
from .best_play import BestPlay
from .plan_words import Moment, as_a_choice, moment_at
from .table import table_of

FIGURES = (Metric("visits", AVERAGE), Metric("success"), Metric("gain", POINTS))
# A value must not take the place of one of these columns.
OWN_COLUMNS = (
    *("step", "lead", "choice", "habit", "visits", "success", "gain"),
    *("scene", "rules", "metrics", "trials", "seed", "criticals", "note"),
)
# Who was out follows from the other values, and the rest is play's own bookkeeping.
HIDDEN = (WAS_OUT, IN_THE_ROUND, PAID, MARKED, TIMES.name)


def table_of_choices(best: BestPlay) -> pd.DataFrame:
    solution = best.solution
    found = solution.decisions
    visits = best.visits
    states = np.flatnonzero((visits > 0) & (found.counts > 1))
    states = states[np.argsort(-visits[states].round(12), kind="stable")]
    moments = [moment_at(best, place) for place in solution.states.places]
    at = solution.states.place[states]
    where = {
        "step": np.array([each.step for each in moments], object)[at],
        "lead": np.array([_lead(best, each) for each in moments], object)[at],
    }
    values = _values_in(best, states, where["step"])
    chosen = solution.chosen[states]
    habit = found.first[states]
    names = np.array(
        [as_a_choice(lot[0]).name if lot else "" for lot in solution.lots], object
    )
    gain = solution.worth[chosen] - solution.worth[habit]
    figures = {
        "choice": names[found.choice[chosen]],
        "habit": names[found.choice[habit]],
        "visits": visits[states],
        "success": solution.worth[chosen],
        "gain": np.where(solution.is_as_good[habit], 0, gain),
    }
    about = {"scene": best.scene.name, "rules": best.scene.rules.name}
    return table_of(FIGURES, where, values, figures, about)


def _lead(best: BestPlay, moment: Moment) -> str:
    if moment.lead == NOBODY:
        return ""
    return best.scene.script.names_at(moment.step).titles[moment.lead]


def _columns(best: BestPlay) -> list[Column]:
    """The designer's values, and the memos that players know of as they choose."""
    edition = best.solution.states.edition
    known = {each for at in best.program.choices for each in edition.live[at]}
    return [
        each
        for each in edition.state
        if each.kind != MEMO or (each in known and each.name not in HIDDEN)
    ]


def _values_in(best: BestPlay, states: Integers, steps: Any) -> dict[str, Any]:
    """A column for each value. A fight's are missing at other steps."""
    script = best.scene.script
    columns: dict[str, Any] = {}
    for column in _columns(best):
        values = best.solution.states.columns[column][states].astype(np.int32)
        is_a_foes = column.who >= len(script.names.party)
        if not is_a_foes and column.name != IN_THE_ORDER:
            columns[_heading(script.names.label(column))] = values
            continue
        for step in script.fights:
            names = script.names_at(step)
            if column.who < len(names.titles):
                heading, cells = _in_a_fight(names, column, values)
                elsewhere = columns.get(heading, np.nan)
                columns[heading] = np.where(steps == step, cells, elsewhere)
    return columns


def _in_a_fight(names: Names, column: Column, values: Any) -> tuple[str, Any]:
    """A heading, and cells. Those of the order of turns name the fighters."""
    if column.name != IN_THE_ORDER:
        return names.label(column), values.astype(float)
    # The rows of another fight may have more fighters. They are not shown here.
    fighters = np.array(names.titles, object).take(values, mode="clip")
    return f"turn {column.who + 1}", fighters


def _heading(label: str) -> str:
    return f"value_{label}" if label in OWN_COLUMNS else label
