"""The one title of each column and figure, for the terminal, cells, pages and charts.

Files and DataFrames keep the columns' own names. A name that is not here is a plain
word already, or the designer's own, and is only spoken.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..base.words import capitalised, counted, setting_title, spoken, spoken_setting
from .metrics import AVERAGE, NAMED, OF_EFFECT, OF_VALUE, SETTING, Metric

OF_FIGURES = {
    "clean_success": "Success with nobody out",
    "left_without_success": "Left on a failure",
}
OF_OTHER_COLUMNS = {
    "helper_count": "Helpers",
    "helpers": "Helped by",
    "helper_score": "Helper's score",
    "helper_roll": "Helper's roll",
    "opponent": "Opponent's score",
    "row_note": "Note",
    "settings": "Settings to type",
    "scenario": "Question",
    "metric": "Figure",
    "old": "Before",
    "new": "After",
    "crit_reading": "Criticals",
}


class _Kind(NamedTuple):
    """A kind of table, whose names would mean something else in another."""

    known_by: set[str]  # some names that it has
    titles: Mapping[str, str] = {}
    sizes: Collection[str] = ()  # how far chances move, which reads in points


# The first that fits counts. Those with columns that a designer has named come first,
# so that an ending called "wanted" is not taken for a ladder's.
KINDS = (
    _Kind({"clean_success"}, {"off_by": "Off the wanted chance by"}),
    _Kind({"left_without_success"}),
    _Kind({"succeeded", "unresolved"}, {"success": "Success on the first try"}),
    _Kind(
        {"visits", "gain"},
        {
            "visits": "Times in a run",
            "choice": "Best choice",
            "habit": "Choice by habit",
            "gain": "Gain over habit",
        },
    ),
    _Kind({"alone", "assisted"}, {"assisted": "With help"}),
    _Kind({"worst_loss"}, {"verdict": "Difficulties where help pays or hurts"}),
    _Kind(
        {"party_rating"},
        {
            "best": "Best at it",
            "weight": "Share of the rating",
            "cannot_act": "Who cannot try",
        },
    ),
    _Kind({"wanted", "success"}, {"wanted": "Wanted chance"}),
    _Kind({"severity", "size"}, {"size": "At stake"}, sizes=["size"]),
    _Kind(
        {"disturbance"},
        {
            "disturbance": "Average shift in the odds",
            "meets_targets": "Meets every target",
            "misses": "What it misses",
            "brings": "Problems that it brings",
            "worsens": "Problems that it worsens",
            "leaves": "What is left",
            "last_resort": "Only as a last resort",
        },
        sizes=["disturbance", "largest_shift"],
    ),
    _Kind(
        {"won", "rounds"},
        {
            "ends_well": "Good ending in mid-fight",
            "runs_out": "Rounds run out",
            "out": "Times that someone goes out",
        },
    ),
    _Kind({"acts", "rolls"}, {"out": "Out at the end"}),
    _Kind({"their_chance"}, {"lead_alone": "The lead alone"}),
)
NO_KIND = _Kind(set())
# The columns beside a sampled figure.
ENDS = {"_low": "low end", "_high": "high end", "_exact": "exact"}
# Such as "steps.door.difficulty", "modifiers.14" or "Pim.hp", but not "12.5%".
DOTTED = re.compile(r"^[a-z_]+\.\w|\w\.[^\W\d]\w+$")


def _kind_of(among: Collection[str]) -> _Kind:
    for kind in KINDS:
        if kind.known_by.issubset(among):
            return kind
    return NO_KIND


def title_of(
    name: str, metric: Metric | None = None, among: Collection[str] = ()
) -> str:
    """A column's title, with no unit. `among` are the names in its table."""
    if _is_a_setting(name, metric):
        return setting_title(name)
    usual_heading = NAMED[name].heading if name in NAMED else ""
    if metric and metric.heading not in ("", usual_heading):
        return metric.heading
    titles = _kind_of(among).titles
    is_played = metric and metric.is_played  # as a designer's effect is
    if name in titles and not is_played:
        return titles[name]
    if metric and metric.heading:
        return metric.heading
    # A designer's own figure may go by the name of one of our other columns.
    usual = OF_FIGURES if metric else OF_FIGURES | OF_OTHER_COLUMNS
    return usual.get(name) or capitalised(spoken(name))


def _is_a_setting(name: str, metric: Metric | None) -> bool:
    if metric:
        return metric.unit == SETTING
    return DOTTED.search(name) is not None


def with_unit(title: str, metric: Metric | None) -> str:
    """A cell says "%" or "points" for itself, but nothing marks an average."""
    if metric and metric.unit == AVERAGE:
        return f"{title} (average)"
    return title


def is_a_size(name: str, among: Collection[str]) -> bool:
    return name in _kind_of(among).sizes


def figure_words(name: str) -> str:
    """A figure's title within a line, from the name that a suite or a baseline has."""
    if name.startswith(OF_EFFECT):
        return spoken(name.removeprefix(OF_EFFECT))
    if name.startswith(OF_VALUE):
        return f"{spoken_setting(name.removeprefix(OF_VALUE))} at the end"
    if name.endswith("_first_try"):
        return f"{spoken(name.removesuffix('_first_try'))} on the first try"
    if name in NAMED:
        return NAMED[name].title.lower()
    if name in OF_FIGURES:
        return OF_FIGURES[name].lower()
    return spoken(name)


def question_words(stored: str) -> str:
    """A question as a reader wants it, from the text that a table or a baseline has."""
    text = re.sub(
        r"\bmax_attempts (\d+)",
        lambda found: f"up to {counted(int(found[1]), 'attempt')}",
        stored,
    )
    words = []
    for word in text.split(" "):
        # A file's name, or a key to type, must stay as it is.
        must_stay = re.search(r"[./\\]", word)
        words.append(word if must_stay else spoken(word))
    return " ".join(words)


def helper_words(team: str) -> str:
    """A team as a table has it. A bare 1 could be taken for one helper."""
    if not re.fullmatch(r"-?\d+(, -?\d+)*", team):
        return team
    return f"scores {team}" if "," in team else f"score {team}"
