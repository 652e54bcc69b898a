"""The curves of a rule set, for each combination of its sliders."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...base import inputs
from ...base.progress import tracked
from ...base.words import counted, spoken
from ...chance.degrees import Floats
from ...chance.metrics import Metric
from ...questions.table import metrics_in
from ...rules import Rules
from ...rules.idle import require_a_bearing
from ...rules.loading import laid_over
from ...sweeps import typical
from ...sweeps.grid import AnyScores
from ...sweeps.sweep import sweep
from .sliders import STEPS, Slider, combinations

MOST_HELPERS = 3
MOST_SCORES = 12
MOST_FIGURES = 3
FEW_ATTEMPTS = 20
# To allow or forbid a team counts as a move of this size.
MOVE_OF_A_GAP = 0.01


class Subject(NamedTuple):
    """The check whose curves are shown: one that the sliders bear on."""

    action: str
    against: dict[str, Any]
    is_played_out: bool
    words: str


class Figure(NamedTuple):
    """Its `values` are by rule set, by size of team and by score.

    The rules as written come first. A team that is not allowed has NaN.
    """

    metric: Metric
    values: Floats

    @property
    def top(self) -> float:
        """Of its chart."""
        if self.metric.is_percentage:
            return 1
        return float(np.nanmax(self.values)) or 1

    @property
    def move(self) -> float:
        """How far the sliders can move a chance, or an average as a share of itself."""
        values = self.values
        scale = max(1, np.nanmax(np.abs(values)))
        spread = np.fmax.reduce(values) - np.fmin.reduce(values)
        move = float(np.nanmax(spread)) / scale
        is_there = ~np.isnan(values)
        if (is_there.any(axis=0) != is_there.all(axis=0)).any():
            move = max(move, MOVE_OF_A_GAP)
        return round(move, 9)

    def axis(self) -> dict[str, Any]:
        top = self.top
        ticks = [self.metric.show(top * quarters / 4, 1) for quarters in range(5)]
        return {"title": self.metric.title, "ticks": ticks}

    def heights(self) -> list[list[list[int | None]]]:
        """For each rule set, a line for each size of team."""
        shares = self.values / self.top
        return [list(map(_line, lines)) for lines in shares.tolist()]

    def texts(self, score_place: int) -> list[list[str]]:
        """For each rule set, the figure of each size of team at one score."""
        at_the_score = self.values[:, :, score_place]
        return [list(map(self._text, teams)) for teams in at_the_score.tolist()]

    def _text(self, value: float) -> str:
        if math.isnan(value):
            return "not allowed"
        return self.metric.show(value, decimals=1)


def _line(shares: list[float]) -> list[int | None]:
    return [None if math.isnan(each) else round(each * STEPS) for each in shares]


def rules_panel(rules: Rules, sliders: Sequence[Slider]) -> dict[str, Any]:
    changes = list(combinations(sliders))
    variants = [laid_over(rules, change) for change in changes]
    require_a_bearing(list(zip(variants, changes, strict=True)))
    subject = _subject(rules, sliders)
    trained = typical.trained_score(rules)
    spread = typical.spread_out(typical.legal_scores(rules), MOST_SCORES - 1)
    scores = sorted({*spread, trained})
    most = max(each.most_helpers(subject.action, MOST_HELPERS) for each in variants)
    counts = range(most + 1)
    with tracked([rules, *variants], "Working out the sliders") as queue:
        tables = [_curves(each, subject, scores, counts) for each in queue]
    figures = []
    for metric in _metrics_of_all(tables):
        grids = [_grid(table, metric, scores, counts) for table in tables]
        figures.append(Figure(metric, np.array(grids)))
    shown = _most_moved(figures)
    as_written, *others = _results(shown, scores.index(trained))
    return {
        "kind": "rules",
        "title": f"{subject.words}, under {rules.name}",
        "scores": scores,
        "score": trained,
        "teams": [counted(each, "helper") if each else "alone" for each in counts],
        "figures": [each.axis() for each in shown],
        "as_written": as_written,
        "results": others,
        "note": _note(subject, counts, is_flat=not any(each.move for each in shown)),
    }


def _results(figures: list[Figure], score_place: int) -> list[dict[str, Any]]:
    """What the page shows for each rule set."""
    heights = [each.heights() for each in figures]
    texts = [each.texts(score_place) for each in figures]
    results = []
    for place in range(len(figures[0].values)):
        curves = [each[place] for each in heights]
        results.append({"curves": curves, "texts": [each[place] for each in texts]})
    return results


def _subject(rules: Rules, sliders: Sequence[Slider]) -> Subject:
    """The action or the difficulty that a slider names, or else a plain check."""
    action = typical.plain_check(rules)
    difficulty = None
    for slider in reversed(sliders):
        match slider.path:
            case ["actions", name, *_]:
                action = inputs.named(name, rules.actions, "action")
            case ["difficulties", name, *_]:
                difficulty = inputs.named(name, rules.difficulties, "difficulty")
    against = typical.usual_opposition(rules, action)
    if difficulty and "opponent" not in against:
        against = {"difficulty": difficulty}
    is_an_action = action in rules.actions
    words = rules.title(action) if is_an_action else "A plain check"
    if "opponent" in against:
        words += f" against score {against['opponent']}"
    elif against.get("difficulty") is not None:
        words += f" at difficulty {spoken(str(against['difficulty']))}"
    return Subject(action, against, is_played_out=is_an_action, words=words)


def _curves(
    rules: Rules, subject: Subject, scores: list[int], counts: range
) -> pd.DataFrame:
    played: dict[str, Any] = {}
    if subject.is_played_out:
        played = {"play_out": True, "max_attempts": FEW_ATTEMPTS}
    most = rules.most_helpers(subject.action, counts[-1])
    return sweep(
        subject.action,
        score=AnyScores(each for each in scores if each in rules.scores),
        helper_count=counts[: most + 1],
        rules=rules,
        **subject.against,
        **played,
    )


def _metrics_of_all(tables: list[pd.DataFrame]) -> list[Metric]:
    """Those of the rules as written, which every change has too."""
    metrics = metrics_in(tables[0])
    # Failure only mirrors success.
    return [
        metric
        for name, metric in metrics.items()
        if name != "failure" and all(name in table for table in tables)
    ]


def _grid(
    table: pd.DataFrame, metric: Metric, scores: list[int], counts: range
) -> Floats:
    """A row for each size of team, and a column for each score."""
    grid = np.full((len(counts), len(scores)), np.nan)
    places = np.searchsorted(scores, table["score"].to_numpy(int))
    grid[table["helper_count"].to_numpy(int), places] = table[metric.name]
    return grid


def _most_moved(figures: list[Figure]) -> list[Figure]:
    """Success, and then the others that the sliders move most."""
    success, *others = figures
    moved = [each for each in others if each.move]
    moved.sort(key=lambda each: -each.move)
    return [success, *moved[: MOST_FIGURES - 1]]


def _note(subject: Subject, counts: range, *, is_flat: bool) -> str:
    sentences = []
    if is_flat:
        sentences.append(
            "These sliders move none of them, though they may move others."
        )
    sentences.append("These figures are exact.")
    if len(counts) > 1:
        sentences.append("Helpers are as good as the one whom they help.")
    if subject.is_played_out:
        sentences.append(
            "Success and the criticals are for the first try, and the rest for up to "
            f"{FEW_ATTEMPTS} tries."
        )
    return " ".join(sentences)
