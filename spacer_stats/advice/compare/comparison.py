"""What a change of rules does: to the settings, to who may act, to the odds and to the findings."""

from typing import Any

import pandas as pd

from ...base.errors import SpacerError
from ...base.files import PathLike
from ...base.progress import tracked
from ...base.words import Readable, aligned, counted
from ...checks.description import changed_settings
from ...checks.rulings import crit_reading
from ...engines.sampling import Sampling
from ...rules import Rules, RulesLike, load_rules
from ...rules.loading import told_apart
from ...scenes.loading import Scene
from ...sweeps.scenarios import SHIFT_HEADER, Scenario, Shift, worst_first
from ..findings import search
from .permissions import changed_permissions
from .probes import actions_to_probe
from .scenes import SceneComparison
from .shifts import shifts_in

SHOWN = 12
SHIFTS = ["scenario", "metric", "old", "new", "change", "is_chance", *Scenario._fields, "cut_off"]
SETTINGS = ["setting", "old", "new"]


class Comparison(Readable):
    """Four tables of what differs: `settings`, `permissions`, `shifts` in the odds, and `findings`."""

    def __init__(self, old: Rules, new: Rules, scene: SceneComparison | None = None) -> None:
        self.old, self.new, self.scene = old, new, scene
        self.settings = pd.DataFrame(changed_settings(old, new), columns=SETTINGS)
        self.permissions = pd.DataFrame({"change": [each.text for each in changed_permissions(old, new)]})
        with tracked(actions_to_probe(old, new), "Comparing") as keys:
            found = [shifts_in(key, old, new) for key in keys]
        self._shifts = worst_first(shift for shifts, _ in found for shift in shifts)
        self.questions = sum(asked for _, asked in found)
        self.shifts = pd.DataFrame(map(_row, self._shifts), columns=SHIFTS)
        self.findings = _changed_findings(old, new)

    @property
    def caption(self) -> str:
        readings = dict.fromkeys(map(crit_reading, (self.old, self.new)))
        return f"From {self.old.name} to {self.new.name}. Criticals: {', then '.join(readings)}. Exact."

    def largest(self, count: int = SHOWN, only_chances: bool = False) -> pd.DataFrame:
        """The largest shifts, taking the actions in turn so that one cause does not fill the list."""
        shifts = self.shifts[self.shifts["is_chance"].astype(bool)] if only_chances else self.shifts
        distinct = shifts.drop_duplicates(["action", "metric"])
        turn = distinct.groupby("action", sort=False).cumcount().sort_values(kind="stable")
        return distinct.loc[turn.index[:count].sort_values()]

    def lines(self) -> list[str]:
        lines = [self.caption, "", "Settings that differ" if len(self.settings) else "No setting differs."]
        lines += aligned([[key, old, "->", new] for key, old, new in self.settings.to_numpy()])
        if len(self.permissions):
            lines += ["", "Who may act, and what may be built", *aligned(self.permissions.values.tolist())]
        asked = f"the {counted(self.questions, 'question')} that both rule sets answer"
        if self._shifts:
            moved = counted(len(self._shifts), "figure")
            lines += ["", f"Each action's largest shifts ({moved} moved in {asked})"]
            lines += aligned(
                [
                    SHIFT_HEADER,
                    *(self._shifts[place].words(self.new.chance_titles) for place in self.largest().index),
                ]
            )
        elif not self.questions:
            lines += ["", "The two have too little in common for any odds to be compared."]
        elif len(self.permissions):
            lines += ["", f"Apart from that, the odds are the same in {asked}."]
        else:
            lines += ["", f"No figure has moved in {asked}."]
        lines += ["", "Findings" if len(self.findings) else "No finding appears or vanishes."]
        lines += [f"  {row.status}: {row.finding}" for row in self.findings.itertuples()]
        if self.scene:
            return [*lines, "", *self.scene.lines()]
        if any(key.startswith("effects.") and key.endswith(".lowers") for key in self.settings["setting"]):
            lines += ["", "What an effect lowers shows only in a scene. Give one, as scene= or --scene."]
        return lines


def _row(shift: Shift) -> tuple[Any, ...]:
    scenario, metric, old, new, is_chance, cut_off = shift
    return str(scenario), metric, old, new, new - old, is_chance, *scenario, any(cut_off)


def compare(
    old: RulesLike,
    new: RulesLike,
    *,
    scene: PathLike | Scene | None = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Comparison:
    """Compare two rule sets exactly, over every action that they share. A `scene` may also be sampled."""
    (old, new), sampling = (
        told_apart([load_rules(old), load_rules(new)]),
        Sampling.asked(trials, precision, seed, threads),
    )
    if sampling and scene is None:
        raise SpacerError("Only a scene is sampled in a comparison. Give one, or leave trials out.")
    return Comparison(old, new, None if scene is None else SceneComparison(scene, old, new, sampling))


def _changed_findings(old: Rules, new: Rules) -> pd.DataFrame:
    """A finding vanishes only if none of its trouble is left. Otherwise it eases, and tells what is."""
    before, after = ({each.key: each for each in search(rules)} for rules in (old, new))
    was_listed, is_listed = ([key for key in found if not found[key].is_slight] for found in (before, after))
    changes = [("appears", after[key]) for key in is_listed if key not in was_listed]
    changes += [
        ("worsens", after[key]) for key in is_listed if key in was_listed and after[key].outdoes(before[key])
    ]
    for key in (key for key in was_listed if key not in is_listed):
        changes.append(("eases", after[key]) if key in after else ("vanishes", before[key]))
    rows = [(status, each.severity, each.kind, each.subject, each.sentence) for status, each in changes]
    return pd.DataFrame(rows, columns=["status", "severity", "kind", "subject", "finding"])
