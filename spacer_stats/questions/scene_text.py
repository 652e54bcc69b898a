"""A played scene's figures as lines of text."""

from ..base.words import aligned, number, percent, spoken
from ..chance.intervals import around_chance
from ..chance.metrics import AVERAGE, CHANCE, Metric
from ..chance.titles import title_of
from ..engines.runs import Column
from .scene_figures import SceneFigures, out_column
from .scene_tables import Figures

STEP_HEADINGS = {CHANCE: "chance", AVERAGE: "average count"}

Row = list[str]


def headline_lines(run: SceneFigures) -> list[str]:
    rows = _success_rows(run) + _ending_rows(run) + _out_rows(run) + _counter_rows(run)
    return aligned(rows)


def _heading(words: str) -> Row:
    return [words, "", ""]


def _chance_row(run: SceneFigures, label: str, chance: float) -> Row:
    """A label, a chance and, if it was sampled, its interval."""
    if not run.trials:
        return [label, percent(chance), ""]
    low, high = around_chance(chance, run.trials)
    return [label, percent(chance), f"({percent(low)} to {percent(high)})"]


def _success_rows(run: SceneFigures) -> list[Row]:
    if not run.good_endings:
        return []
    rows = [_chance_row(run, "success", run.success)]
    if run.scene.party:
        rows.append(_chance_row(run, "  with nobody out", run.clean_success))
    return rows


def _ending_rows(run: SceneFigures) -> list[Row]:
    rows = [_heading("endings")]
    for name, chance in sorted(run.endings.items(), key=lambda each: -each[1]):
        if chance or name in run.scene.file.endings:
            mark = " (good)" if name in run.good_endings else ""
            rows.append(_chance_row(run, f"  {spoken(name)}{mark}", chance))
    if run.cut_off:
        rows.append(_chance_row(run, "  unresolved", run.unresolved))
    return rows


def _out_rows(run: SceneFigures) -> list[Row]:
    if not any(run.out.values()):
        return []
    rows = [_chance_row(run, f"  {name}", chance) for name, chance in run.out.items()]
    return [_heading("out at the end"), *rows]


def _counter_rows(run: SceneFigures) -> list[Row]:
    """The average of each counter that can change."""
    rows = [
        [f"  {spoken(name)}", number(run.mean_of(Column(name))), ""]
        for name in run.scene.file.counters
        if Column(name) in run.scene.script.names.changing
    ]
    if not rows:
        return []
    return [_heading("on average at the end"), *rows]


def step_lines(run: SceneFigures, figures: Figures) -> list[str]:
    """The chances, and apart from them the averages."""
    steps = list(map(spoken, run.scene.script.steps))
    rows = []
    for unit, heading in STEP_HEADINGS.items():
        of_this_unit = [
            [f"  {_step_label(run, metric)}", *map(metric.show, values)]
            for metric, values in figures.items()
            if metric.unit == unit and any(values)
        ]
        if of_this_unit:
            rows.append([heading, *steps])
            rows += of_this_unit
    return aligned(rows)


def _step_label(run: SceneFigures, metric: Metric) -> str:
    labels = {run.column_of(name): f"ends as {spoken(name)}" for name in run.endings}
    labels |= {out_column(name): f"{name} goes out" for name in run.out}
    return labels.get(metric.name) or title_of(metric.name, metric).lower()
