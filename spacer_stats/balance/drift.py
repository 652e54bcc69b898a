"""The rules of today against a baseline."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..advice.compare.permissions import changed_permissions
from ..advice.compare.probes import shared_actions
from ..advice.compare.shifts import UNMOVED, may_differ, shifts_in
from ..base import limits
from ..base.words import Readable, aligned, counted, first_few, number
from ..chance.intervals import could_be_luck
from ..chance.metrics import ROUNDING
from ..chance.titles import figure_words
from ..rules import Rules
from ..sweeps.means import ERROR_OF, Mean
from ..sweeps.scenarios import (
    SHIFT_TITLES,
    Figures,
    Scenario,
    Shift,
    chances_in,
    shifts,
    worst_first,
)
from .baseline import Baseline
from .stored_rules import as_lines, from_lines

SHOWN_SHIFTS = 20
SHOWN_SETTINGS = 8


@dataclass(repr=False)
class Drift(Readable):
    """What has changed since the baseline.

    `shifts` went past the tolerance, and `tolerated` did not.
    """

    watched: int
    problems: list[str] = field(default_factory=list)
    shifts: list[Shift] = field(default_factory=list)
    tolerated: list[Shift] = field(default_factory=list)
    added: list[tuple[Scenario, str]] = field(default_factory=list)
    missing: list[tuple[Scenario, str]] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    permissions: list[str] = field(default_factory=list)
    are_shifts_watched: bool = True
    knows_rules: bool = True
    knows_means: bool = True
    scene_notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (
            self.shifts
            or self.added
            or self.missing
            or self.permissions
            or self.problems
        )

    def notes(self) -> list[str]:
        notes = self.problems + self.permissions
        if self.added:
            what = "added: the suite watches them, and the baseline lacks them"
            notes.append(_rows_note(self.added, what))
        if self.missing:
            what = "missing from the suite, which no longer watches them"
            notes.append(_rows_note(self.missing, what))
        if self.settings:
            settings = first_few(self.settings, SHOWN_SETTINGS)
            notes.append(f"Settings changed since the baseline: {settings}.")
        return notes + self.caveats() + self._figure_notes()

    def caveats(self) -> list[str]:
        """What a reader must know even of a check that passes."""
        notes = list(self.scene_notes)
        if not self.knows_rules:
            notes.append(
                "The baseline is in format 1, which cannot see a change in what an "
                "action rolls or who may try it. 'balance update' moves it to the "
                "present format."
            )
        if not self.knows_means:
            notes.append(
                "The baseline does not yet hold the averages of a scene's values "
                "and effects. 'balance update' adds them."
            )
        return notes

    def _figure_notes(self) -> list[str]:
        watched = counted(self.watched, "watched figure")
        if len(self.shifts) > SHOWN_SHIFTS:
            lead_in = f"The worst {SHOWN_SHIFTS}:"
        else:
            lead_in = "The worst first:"
        if self.shifts and self.are_shifts_watched:
            moved = "moved past the tolerance" if self.tolerated else "moved"
            return [f"{len(self.shifts):,} of {watched} {moved}. {lead_in}"]

        notes = []
        if self.tolerated:
            notes.append(self._tolerated_note(watched))
        if self.shifts:
            notes.append(
                "The watched actions have other odds in scenarios that the suite "
                f"omits. {lead_in}"
            )
        if notes or not self.passed:
            return notes
        if self.settings:
            return [f"The {watched} stayed the same."]
        return [f"{watched}, and none has moved."]

    def _tolerated_note(self, watched: str) -> str:
        scenario, metric, old, new, _ = self.tolerated[0].words()
        allowance = "the tolerance"
        if any(shift.scenario.trials for shift in self.tolerated):
            allowance += " or the luck of the rolls"
        return (
            f"{len(self.tolerated):,} of {watched} moved within {allowance}, such as "
            f"{metric} of {scenario}, from {old} to {new}."
        )

    def rows(self) -> list[list[str]]:
        return [shift.words() for shift in self.shifts[:SHOWN_SHIFTS]]

    def lines(self) -> list[str]:
        lines = self.notes()
        if self.shifts:
            lines += aligned([SHIFT_TITLES, *self.rows()])
        return lines


def _rows_note(keys: list[tuple[Scenario, str]], what: str) -> str:
    scenario, metric = keys[0]
    rows = counted(len(keys), "row")
    return f"{rows} {what}. The first is {figure_words(metric)} of {scenario.words}."


def drift_from(
    stored: Baseline,
    now: Figures,
    rules: Rules,
    tolerance: float,
    other_rolls: Iterable[str] = (),
) -> Drift:
    """`other_rolls` are the actions watched only through a helper or an opponent."""
    is_changed = stored.has_other_rules(rules)
    old = stored.read_rules() if is_changed else rules
    drift = Drift(
        watched=count_of(now),
        added=[key for key in now if key not in stored.figures],
        missing=[key for key in stored.figures if key not in now],
        knows_rules=bool(stored.rules) or not now,
    )
    for shift in shifts(stored.figures, now, (old, rules), tolerance=0):
        if shift.metric.startswith(ERROR_OF):
            continue
        if _is_past(shift, stored.figures, now, tolerance):
            drift.shifts.append(shift)
        else:
            drift.tolerated.append(shift)
    if _cannot_move(stored.figures, now, rules, tolerance):
        drift.problems.append(
            f"The tolerance is {number(100 * tolerance)} percentage points, and no "
            "watched chance could move by more, so this check cannot fail. For one "
            'point, write tolerance = "1%".'
        )
    if not is_changed:
        return drift

    # The old rules have lost their wording, so today's must lose it too.
    unworded = from_lines(as_lines(rules))
    drift.settings = [key for key, _, _ in unworded.changes_from(old)]
    actions = {scenario.action for scenario, _ in now}.union(other_rolls)
    drift.permissions = _permissions_changed(actions, old, rules)
    if not drift.shifts:
        touched = {each for each in actions if may_differ(each, old, unworded)}
        drift.shifts = _unwatched_shifts(touched, now, old, rules, tolerance)
        drift.are_shifts_watched = False
    return drift


def count_of(figures: Figures) -> int:
    """How many figures there are. A standard error only serves its mean."""
    return sum(not metric.startswith(ERROR_OF) for _, metric in figures)


def _is_past(shift: Shift, stored: Figures, now: Figures, tolerance: float) -> bool:
    """Whether a figure moved by more than the tolerance and luck allow."""
    trials = shift.scenario.trials
    if not trials:
        return abs(shift.new - shift.old) > tolerance + ROUNDING
    error_key = (shift.scenario, ERROR_OF + shift.metric)
    if error_key in now:
        old = Mean(shift.old, error=stored.get(error_key, 0))
        new = Mean(shift.new, error=now[error_key])
        return not new.is_near(old, tolerance)
    return not could_be_luck(shift.old, shift.new, trials, tolerance)


def _cannot_move(stored: Figures, now: Figures, rules: Rules, tolerance: float) -> bool:
    """Whether every chance could go to 0 or to 1 and still be within the tolerance."""
    if not now:
        return False
    for key, today in chances_in(now, rules).items():
        chance = stored.get(key, today)
        if max(chance, 1 - chance) > tolerance:
            return False
    return True


def _permissions_changed(watched: set[str], old: Rules, new: Rules) -> list[str]:
    """The changes in who may try, or help with, the watched actions."""
    if not watched:
        return []
    return [
        text
        for text, actions in changed_permissions(old, new)
        if actions is None or watched.intersection(actions)
    ]


def _unwatched_shifts(
    watched: set[str], now: Figures, old: Rules, new: Rules, tolerance: float
) -> list[Shift]:
    """No grid shows every change, so the watched actions get `compare`'s questions."""
    most_helpers = limits.HELPERS
    if tolerance > UNMOVED:
        # A larger team magnifies any change, so a tolerance is held only against
        # teams of the sizes watched.
        sizes = [int(scenario.helper_count) for scenario, _ in now]
        most_helpers = max(sizes, default=0)
    past = []
    for action in shared_actions(old, new):
        if action in watched:
            found = shifts_in(action, old, new, most_helpers).shifts
            past += [shift for shift in found if shift.size > tolerance]
    return worst_first(past)
