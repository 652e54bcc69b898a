"""What a change of rules does: to settings, who may act, the odds and the findings."""

from collections.abc import Iterable

from ...base.errors import SpacerError
from ...base.files import PathLike
from ...base.progress import tracked
from ...base.words import Readable, aligned, counted
from ...chance.degrees import CRITICALS
from ...chance.metrics import NAMED
from ...checks.changes import changes_in_words
from ...checks.description import changed_settings
from ...checks.rulings import every_crit_reading
from ...questions.play_scene import Manner
from ...questions.reading import distinct
from ...questions.table import NOTE, UNSAID, Table
from ...rules import Rules, RulesLike, load_rules
from ...rules.loading import told_apart
from ...rules.settings import written
from ...scenes.scene import Scene
from ...sweeps.scenarios import SHIFT_TITLES, Scenario, Shift, worst_first
from ..findings import RulesSearch, search_rules
from .permissions import changed_permissions
from .probes import actions_to_probe
from .repeats import merged_repeats
from .scenes import SceneComparison
from .shifts import shifts_in

SHOWN = 12
SHIFTS = [
    "scenario",
    "metric",
    "old",
    "new",
    "change",
    "is_chance",
    *Scenario._fields,
    "cut_off",
]
CHANGES = ["what", "was", "now"]
SETTINGS = ["setting", "old", "new"]


def compare(
    old: RulesLike,
    new: RulesLike,
    *,
    scene: PathLike | Scene | None = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> "Comparison":
    """What does a change of rules do? It compares every action that the two share.

    Args:
        old: The rule set before: its name, its file, or one from `load_rules`.
        new: The rule set after.
        scene: A scene's file, or a `Scene`, to play under both as well.
        trials: Roll this many runs of the scene. The rest is always exact.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll.

    Returns:
        A `Comparison`, with the tables `changes`, `settings`, `permissions`, `shifts`
        and `findings`. Print it for a summary. `plots.comparison(result)` draws its
        largest shifts, where better for the players goes right.

    Example:
        >>> import spacer_stats as ss
        >>> harder = ss.load_rules("srd5", {"difficulties.hard": 22})
        >>> ss.compare("srd5", harder).settings
                     setting old new
        0  difficulties.hard  20  22
    """
    old, new = told_apart([load_rules(old), load_rules(new)])
    how = Manner.of(trials=trials, precision=precision, seed=seed, threads=threads)
    if scene is not None:
        return Comparison(old, new, SceneComparison(scene, old, new, how))
    if how.sampling:
        raise SpacerError(
            "Only a scene is sampled in a comparison. Give one, or leave trials out."
        )
    return Comparison(old, new)


class Comparison(Readable):
    """What differs between two rule sets. `compare` makes one.

    Attributes:
        old, new: The two rule sets.
        changes: A table of each rule that differs, in words: `what`, `was` and `now`.
        settings: A table of each `setting` that differs, `old` and `new`.
        permissions: A table of each `change` in who may act, and what may be built.
        shifts: A table of every figure that moved, the largest shift first: its
            `scenario` and `metric`, its `old` and `new` value, and the `change`.
        findings: A table of each `finding` whose `status` is "appears", "worsens",
            "eases" or "vanishes". One that the new rules call `intended` is listed
            only if it eases or vanishes.
        questions: How many questions were put to both.
        scene: If one was given, `scene.table` has its figures under both.

    Example:
        >>> import spacer_stats as ss
        >>> harder = ss.load_rules("srd5", {"difficulties.hard": 22})
        >>> result = ss.compare("srd5", harder)
        >>> result.largest(1)[["metric", "change"]].round(2)
            metric  change
        0  success   -0.19
    """

    def __init__(
        self, old: Rules, new: Rules, scene: SceneComparison | None = None
    ) -> None:
        self.old = old
        self.new = new
        self.scene = scene
        self.changes = Table(changes_in_words(old, new), columns=CHANGES)
        self.settings = Table(_settings_rows(old, new), columns=SETTINGS)
        permissions = [each.text for each in changed_permissions(old, new)]
        self.permissions = Table({"change": permissions})
        self.questions = 0
        shifts = []
        with tracked(actions_to_probe(old, new), "Comparing") as keys:
            for key in keys:
                moved = shifts_in(key, old, new)
                shifts += moved.shifts
                self.questions += moved.questions
        self._shifts = worst_first(shifts)
        self.shifts = _shifts_table(self._shifts)
        self.findings = changed_findings(old, new)

    def caption_for(self, metrics: Iterable[str]) -> str:
        """A line to go under a table or a chart of these figures."""
        caption = f"From {self.old.name} to {self.new.name}."
        if any(metric in CRITICALS for metric in metrics):
            before = every_crit_reading(self.old)
            after = every_crit_reading(self.new)
            readings = before if before == after else f"{before}, then {after}"
            caption += f" Criticals: {readings}."
        return f"{caption} Exact."

    def largest(self, count: int = SHOWN, only_chances: bool = False) -> Table:
        """The `count` largest shifts, with repeats merged into one row.

        They are among scores that players can have, if any of those moved.
        `only_chances` leaves out averages, such as of damage.
        """
        shifts = self._shifts
        if only_chances:
            shifts = [shift for shift in shifts if shift.is_chance]
        return _shifts_table(merged_repeats(shifts, count))

    def is_welcome(self, metric: str) -> bool:
        """Whether players want more of a figure. Of an effect, the rules say so."""
        if metric in NAMED:
            return NAMED[metric].more_is_better
        # A figure of an effect is named for it, as "fell_first_try" is.
        names = self.new.effect_names
        effects = [name for name in names if f"{metric}_".startswith(f"{name}_")]
        effect = self.new.effects.get(max(effects, key=len, default=""))
        return bool(effect and effect.good)

    @property
    def largest_in_words(self) -> list[list[str]]:
        """The rows of `largest()`, as they are printed."""
        largest = merged_repeats(self._shifts, SHOWN)
        return [shift.words(self.new.chance_titles) for shift in largest]

    @property
    def scope(self) -> str:
        """What was asked, and how much of it moved."""
        asked = f"the {counted(self.questions, 'question')} that both rule sets answer"
        if self._shifts:
            moved = f"{counted(len(self._shifts), 'figure')} moved in {asked}"
            among = "among scores that players can have"
            if any(shift.is_legal for shift in self._shifts):
                return f"{moved}. These are the largest shifts {among}."
            return f"{moved}, but none {among}."
        if not self.questions:
            return "The two have too little in common for any odds to be compared."
        if len(self.permissions):
            return f"Apart from that, the odds are the same in {asked}."
        return f"No figure has moved in {asked}."

    def lines(self) -> list[str]:
        """The summary that is printed, a line at a time."""
        paragraphs = [
            self._lines_of_changes(),
            self._lines_of_permissions(),
            self._lines_of_shifts(),
            self._lines_of_findings(),
            self._lines_of_scene(),
        ]
        lines = [self.caption_for(self.largest()["metric"])]
        for paragraph in paragraphs:
            if paragraph:
                lines += ["", *paragraph]
        return lines

    def _lines_of_changes(self) -> list[str]:
        lines = ["What changed"] if len(self.changes) else []
        for what, was, now in self.changes.to_numpy():
            lines += [f"  {what}", f"    was: {was}", f"    now: {now}"]
        rows = [[key, old, "->", new] for key, old, new in self.settings.to_numpy()]
        if not rows:
            return [*lines, "No setting differs."]
        return [*lines, "Settings that differ", *aligned(rows)]

    def _lines_of_permissions(self) -> list[str]:
        rows = self.permissions.to_numpy().tolist()
        if not rows:
            return []
        return ["Who may act, and what may be built", *aligned(rows)]

    def _lines_of_shifts(self) -> list[str]:
        if not self._shifts:
            return [self.scope]
        return [self.scope, *aligned([SHIFT_TITLES, *self.largest_in_words])]

    def _lines_of_findings(self) -> list[str]:
        rows = [f"  {row.status}: {row.finding}" for row in self.findings.itertuples()]
        notes = distinct(self.findings, NOTE)
        if not rows:
            return ["No finding appears or vanishes.", *notes]
        return ["Findings", *rows, *notes]

    def _lines_of_scene(self) -> list[str]:
        if self.scene:
            return self.scene.lines()
        keys = self.settings["setting"]
        if any(key.startswith("effects.") and key.endswith(".lowers") for key in keys):
            return [
                "What an effect lowers may matter more in a scene. "
                "Give one, as scene= or --scene."
            ]
        return []


def _settings_rows(old: Rules, new: Rules) -> list[tuple[str, str, str]]:
    rows = changed_settings(old, new)
    was = written(list(old.intended or ()))
    now = written(list(new.intended or ()))
    if was != now:
        rows.append(("intended", was, now))
    return rows


def _shifts_table(shifts: list[Shift]) -> Table:
    rows = [
        (
            str(shift.scenario),
            shift.metric,
            shift.old,
            shift.new,
            shift.new - shift.old,
            shift.is_chance,
            *shift.scenario,
            any(shift.cut_off),
        )
        for shift in shifts
    ]
    return Table(rows, columns=SHIFTS)


def changed_findings(old: Rules, new: Rules) -> Table:
    """A finding vanishes only if none of its trouble is left. Otherwise it eases.

    An intended one neither appears nor worsens, but its loss is worth telling.
    """
    before = {each.key: each for each in search_rules(old)}
    search = RulesSearch(new)
    after = {each.key: each for each in search.everything()}
    was_listed = [key for key, each in before.items() if not each.is_slight]
    is_listed = [key for key, each in after.items() if not each.is_slight]

    heeded = search.heeded()
    unwanted = [each.key for each in heeded.unintended if not each.is_slight]

    changes = [("appears", after[key]) for key in unwanted if key not in was_listed]
    for key in unwanted:
        if key in was_listed and after[key].outdoes(before[key]):
            changes.append(("worsens", after[key]))
    for key in was_listed:
        if key not in after:
            changes.append(("vanishes", before[key]))
        elif key not in is_listed:
            changes.append(("eases", after[key]))
    rows = [
        (status, each.severity, each.kind, each.subject, each.sentence)
        for status, each in changes
    ]
    table = Table(rows, columns=["status", "severity", "kind", "subject", "finding"])
    if heeded.note:
        table[NOTE] = heeded.note
        table.attrs[UNSAID] = {NOTE: heeded.note}  # in case it has no rows
    return table
