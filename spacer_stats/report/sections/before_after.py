"""Charts of the odds under two rule sets, before a change and after it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from ... import plots
from ...base.errors import SpacerError
from ...base.words import apart, counted, spoken
from ...chance.metrics import Metric
from ...plots import frame
from ...plots.panels import metric_of
from ...plots.style import FONT, INK
from ...questions.reading import distinct
from ...questions.table import metrics_in
from ...rules import Rules
from ...sweeps import typical
from ...sweeps.grid import AnyScores
from ...sweeps.sweep import sweep
from ..document import Report

HELPERS_COMPARED = 2
# Of changed difficulties, and of changed actions.
MOST_COMPARED = 3
FEW_ATTEMPTS = 20
PLAIN_CHECK = "A plain check"


class Move(NamedTuple):
    score: int
    old: float
    new: float

    @property
    def size(self) -> float:
        """A chance's change, or an average's as a share of itself.

        It is rounded, so that rounding error is no move and the first of equals wins.
        """
        scale = max(1, abs(self.old), abs(self.new))
        return round(abs(self.new - self.old) / scale, 9)


class View(NamedTuple):
    """One figure for one size of team, in a table of both rule sets."""

    table: pd.DataFrame
    subject: str
    helpers: int
    metric: str

    @property
    def rows(self) -> pd.DataFrame:
        return self.table[self.table["helper_count"] == self.helpers]

    @property
    def title(self) -> str:
        if not self.helpers:
            return f"{self.subject}, alone"
        return f"{self.subject}, with {counted(self.helpers, 'equal helper')}"

    def biggest(self) -> Move:
        """Of equal moves, that at the lowest score."""
        # Many views are weighed, and a plain loop is quicker than filtering a frame.
        names = ("when", "helper_count", "score", self.metric)
        columns = [self.table[name] for name in names]
        by_score: dict[str, dict[int, float]] = {"before": {}, "after": {}}
        for when, helpers, score, value in zip(*columns, strict=True):
            if helpers == self.helpers and not math.isnan(value):
                by_score[when][score] = value
        moves = [
            Move(score, old, by_score["after"].get(score, old))
            for score, old in by_score["before"].items()
        ]
        return max(moves, key=lambda move: move.size, default=Move(0, 0, 0))


def before_and_after(report: Report, old: Rules, new: Rules) -> None:
    report.heading("The odds before and after", level=2)
    draw_views(report, compared(old, new))


def compared(old: Rules, new: Rules) -> list[View]:
    """The figure that has moved most, and then a plain check, alone and helped."""
    plain = _both(old, new, difficulty=typical.usual_difficulty(new))
    views = _views(plain, PLAIN_CHECK)
    usual = [view for view in views if view.metric == "success"]
    views = usual + [view for view in views if view.metric != "success"]
    views += _changed_difficulties(old, new)
    views += _changed_actions(old, new)
    most_moved = max(views, key=lambda view: view.biggest().size)
    return [most_moved, *(view for view in usual if view is not most_moved)]


def biggest_move(view: View) -> str:
    move = view.biggest()
    if not move.size:
        return "The everyday curves have not moved, though other figures may have."
    metric = metric_of(view.table, view.metric)
    before, after = apart(move.old, move.new, metric.show, decimals=1)
    difficulties = distinct(view.rows, "difficulty")
    where = f" and difficulty {difficulties[0]}" if len(difficulties) == 1 else ""
    return (
        f"{view.title}, at score {move.score}{where}: {metric.title.lower()} goes from "
        f"{before} to {after}."
    )


def draw_views(report: Report, views: list[View]) -> None:
    for view in views:
        _chart(report, view)


def _views(table: pd.DataFrame, subject: str) -> list[View]:
    # Failure only mirrors success.
    metrics = [name for name in metrics_in(table) if name != "failure"]
    views = []
    for helpers in table["helper_count"].unique():
        views += [View(table, subject, helpers, metric) for metric in metrics]
    return views


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """The first few names that are in both, with different values."""
    names = [name for name in new if name in old and old[name] != new[name]]
    return names[:MOST_COMPARED]


def _changed_difficulties(old: Rules, new: Rules) -> list[View]:
    views = []
    for name in _changed(old.difficulties, new.difficulties):
        table = _both(old, new, difficulty=name)
        views += _views(table, f"{PLAIN_CHECK} at {spoken(name)}")
    return views


def _changed_actions(old: Rules, new: Rules) -> list[View]:
    views = []
    for key in _changed(old.actions, new.actions):
        with suppress(SpacerError):  # the two may not both take the question
            against = typical.usual_opposition(new, key)
            table = _both(
                old, new, key, play_out=True, max_attempts=FEW_ATTEMPTS, **against
            )
            views += _views(table, new.title(key))
    return views


def legal_charted_scores(rules: Rules) -> list[int]:
    legal = typical.legal_scores(rules)
    return [score for score in typical.charted_scores(rules) if score in legal]


def _both(old: Rules, new: Rules, key: str | None = None, **asked: Any) -> pd.DataFrame:
    """One sweep under each rule set. With no key, it is of a plain check."""

    def action(rules: Rules) -> str:
        return key or typical.plain_check(rules)

    helpers = min(
        old.most_helpers(action(old), HELPERS_COMPARED),
        new.most_helpers(action(new), HELPERS_COMPARED),
    )
    tables = []
    for when, rules in (("before", old), ("after", new)):
        table = sweep(
            action(rules),
            score=AnyScores(legal_charted_scores(rules)),
            helper_count=sorted({0, helpers}),
            rules=rules.renamed(f"{when} ({rules.name})"),
            **asked,
        )
        tables.append(table.drop(columns="action").assign(when=when))
    return pd.concat(tables, ignore_index=True)


def _chart(report: Report, view: View) -> None:
    metric = metric_of(view.table, view.metric)
    how = ""
    difficulties = distinct(view.rows, "difficulty")
    if difficulties:
        how += f"At difficulty {', then '.join(map(str, difficulties))}. "
    if metric.is_played:
        how += f"Played out, for up to {FEW_ATTEMPTS} attempts. "
    move = view.biggest()
    if move.size:
        how += "The arrow marks the biggest move."
    else:
        how += "This figure has not moved, though others may have."

    def marked(rows: pd.DataFrame, **look: Any) -> frame.Chart:
        chart = plots.curves(rows, by="rules", metric=view.metric, **look)
        if move.size:
            _mark(chart, move, metric)
        return chart

    title = f"{view.title}: {metric.title.lower()} before and after"
    report.draw(marked, view.rows, title=title, how=how)


def _mark(axes: Any, move: Move, metric: Metric) -> None:
    arrow = {
        "arrowstyle": "-|>",
        "color": INK,
        "linewidth": 1.6,
        "shrinkA": 0,
        "shrinkB": 0,
    }
    axes.annotate("", (move.score, move.new), (move.score, move.old), arrowprops=arrow)
    first, last = axes.get_xlim()
    is_on_the_left = move.score < (first + last) / 2
    axes.annotate(
        " to ".join(apart(move.old, move.new, metric.show, decimals=1)),
        (move.score, (move.old + move.new) / 2),
        (8 if is_on_the_left else -8, 0),
        textcoords="offset points",
        ha="left" if is_on_the_left else "right",
        va="center",
        bbox={"facecolor": "white", "edgecolor": INK, "linewidth": 0.6, "pad": 2},
        color=INK,
        fontsize=9,
        fontfamily=FONT,
    )
