"""A notebook panel for trying rules, scores and helpers by hand."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from .. import plots
from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path
from ..base.words import preformatted
from ..checks.rulings import NATURALS
from ..questions.odds import odds
from ..rules import Rules, RulesLike, load_rules
from ..rules.loading import (
    criticals_of,
    find_rules,
    shipped_names,
    told_apart,
    without_idle,
)
from ..scenes.loading import is_a_scene
from ..sweeps.sweep import sweep
from ..sweeps.typical import (
    average_score,
    difficulty_range,
    trained_score,
    usual_difficulty,
    usual_helper,
)
from .scene_panel import SceneExplorer
from .widgets import Panel, rules_call

OWN_READING = "as the rules say"
MOST_HELPERS = 8


class _Source:
    """A rule set on offer. One from a file is read afresh for every view."""

    def __init__(self, given: RulesLike, loaded: Rules) -> None:
        self.given = given
        self.rules = loaded
        self.path: Path | None = None
        if not isinstance(given, Rules) and isinstance(find_rules(given, Path()), Path):
            self.path = self._path_from_here()

    def _path_from_here(self) -> Path:
        return as_path(self.given, "A rule set").resolve()

    def reload(self) -> None:
        if self.path:
            self.rules = load_rules(self.path)

    @property
    def call(self) -> str:
        """Python that gives these rules, even if the notebook has changed folder."""
        if self.path and self._path_from_here() != self.path:
            return rules_call(self.path)
        return rules_call(self.given)


def _games() -> dict[str, Rules]:
    """The shipped games, under the names of their crit readings."""
    return {f"{name}'s": load_rules(name) for name in shipped_names()}


def _reading_overrides(rules: Rules, action: str, reading: str) -> dict[str, Any]:
    """The settings that give these rules another crit reading."""
    if reading == OWN_READING:
        return {}
    overrides: dict[str, Any]
    game = _games().get(reading)
    if game:
        name = f"{rules.name} with {reading} criticals"
        overrides = {"name": name, **criticals_of(game)}
    else:
        overrides = {"criticals.naturals": reading}

    # The reading asked for holds even in an action that has its own.
    _, definition = rules.action(action)
    if definition.criticals is not None:
        asked = overrides.get("criticals") or {"naturals": reading}
        overrides[f"actions.{action}.criticals"] = definition.criticals | asked
    return overrides


class Explorer(Panel):
    def __init__(self, sources: dict[str, _Source], widgets: ModuleType) -> None:
        super().__init__(widgets)
        self._sources = sources
        # While the panel moves its own controls, a change is not the user's choice.
        self._adjusting = False
        # A choice outlasts a rule set or an action that has no use for it.
        self._chosen: dict[str, Any] = {}
        readings = [OWN_READING, *NATURALS, *_games()]
        self.controls = {
            "rules": self._dropdown("Rule set", list(sources)),
            "action": self._dropdown("Action"),
            "reading": self._dropdown("Crit reading", readings),
            "score": self._slider("Score"),
            "helper_count": self._slider("Helpers", max=MOST_HELPERS),
            "helper_score": self._slider("Helpers' score"),
            "difficulty": self._slider("Difficulty"),
            "opponent": self._slider("Opponent"),
        }
        self._show_controls()
        self._start()
        for name, control in self.controls.items():
            control.observe(partial(self._changed, name), "value")

    @property
    def _source(self) -> _Source:
        return self._sources[self.controls["rules"].value]

    def _file_state(self) -> object:
        if self._source.path is None:
            return None
        try:
            return load_rules(self._source.path).settings()
        except SpacerError as error:
            return str(error)

    def _changed(self, control: str, change: dict[str, object]) -> None:
        # With the lock, only the panel's own thread can find it adjusting.
        with self._lock:
            if not self._adjusting:
                self._chosen[self._remembered_as(control)] = change["new"]
                self._refresh()

    def _remembered_as(self, control: str) -> str:
        """An action with a difficulty of its own remembers its own changes to it."""
        if control == "difficulty":
            key, action = self._source.rules.action(self.controls["action"].value)
            if action.difficulty is not None:
                return f"difficulty of {key}"
        return control

    def _make_view(self) -> None:
        self._adjusting = True
        try:
            self._source.reload()
            self._fit_controls(self._source.rules)
            self._redraw()
        finally:
            self._adjusting = False

    def _fit_controls(self, rules: Rules) -> None:
        """Offer only what this rule set and action allow."""
        controls = self.controls
        actions = (*rules.statistics, *rules.actions)
        key = self._chosen.get("action", "")
        if key not in actions:
            key = actions[0]
        controls["action"].options = actions
        controls["action"].value = key

        _, action = rules.action(key)
        most_helpers = rules.most_helpers(key, MOST_HELPERS)
        helper_scores = rules.helper_scores(key, rules.scores) or rules.scores
        if action.difficulty is None:
            usual = usual_difficulty(rules)
        else:
            usual = rules.difficulty(action.difficulty)
        easiest, *_, hardest = difficulty_range(rules)
        difficulties = range(min(easiest, usual), max(hardest, usual) + 11)
        self._fit_slider("score", rules.scores, start=trained_score(rules))
        self._fit_slider("helper_count", range(most_helpers + 1), start=0)
        self._fit_slider("helper_score", helper_scores, start=usual_helper(rules, key))
        self._fit_slider("opponent", rules.scores, start=average_score(rules))
        self._fit_slider("difficulty", difficulties, start=usual)

        controls["helper_count"].disabled = not most_helpers
        controls["helper_score"].disabled = not most_helpers
        controls["difficulty"].disabled = bool(action.opponent_rolls)
        controls["opponent"].disabled = not action.opponent_rolls

    def _fit_slider(self, name: str, values: Sequence[int], start: int) -> None:
        chosen = self._chosen.get(self._remembered_as(name), start)
        slider = self.controls[name]
        # Held, since the new ends need not be in order until both are set.
        with slider.hold_trait_notifications():
            slider.max = values[-1]
            slider.min = values[0]
            slider.value = chosen if chosen in values else start

    def _redraw(self) -> None:
        values = {name: control.value for name, control in self.controls.items()}
        action = values["action"]
        score = values["score"]
        rules = self._source.rules
        view = self._source.call
        overrides = _reading_overrides(rules, action, values["reading"])
        if overrides:
            overrides = without_idle(rules, overrides)
            rules = load_rules(rules, overrides)
            view = f"ss.load_rules({view}, {overrides!r})"

        helpers = [values["helper_score"]] * values["helper_count"]
        against = "opponent" if self.controls["difficulty"].disabled else "difficulty"
        asked = {"helpers": helpers, against: values[against]}
        metrics = ["success", *rules.for_action(action).critical_degrees]
        arguments = ", ".join(f"{name}={value!r}" for name, value in asked.items())
        self._show_call(
            [
                f"view = {view}",
                f"print(ss.odds({action!r}, {score}, {arguments}, rules=view))",
                f"table = ss.sweep({action!r}, {arguments}, rules=view)",
                f"ss.plots.curves(table, metric={metrics!r})",
            ]
        )

        self.answer.value = preformatted(odds(action, score, rules=rules, **asked))
        table = sweep(action, rules=rules, **asked)
        chart = plots.curves(table, metric=metrics, ax=plots.blank())
        chart.axvline(score, color="#999999", linewidth=1, linestyle=":")
        self._show_chart(chart)


def explore(
    rules: RulesLike | Iterable[RulesLike] = None, *, scene: PathLike | None = None
) -> Panel:
    """Try rules, scores and helpers by hand, with sliders, in JupyterLab.

    The panel shows the Python that gives the same view. It follows its files as you
    save them, and a dimmed figure is out of date.

    Args:
        rules: One rule set or several, to offer before the shipped ones. A scene's
            file here is taken as `scene`.
        scene: A scene's file, to show that instead, with a slider for each fixed
            difficulty, count of foes and counter. It is played under its own rules, or
            under `rules` if you give one set. Past 300,000 states it is sampled.

    Returns:
        The panel. It shows when it is the last line of a notebook's cell.

    Example:
        >>> import spacer_stats as ss
        >>> panel = ss.explore("reports/gentler_help.toml")
        >>> panel.controls["rules"].value
        'Gentler help'
    """
    try:
        import ipywidgets
    except ImportError:
        raise SpacerError(
            "explore() needs the notebook extra. In the spacer_stats folder, run: "
            'pip install ".[notebook]"'
        ) from None
    if scene is not None:
        return SceneExplorer(scene, rules=cast(RulesLike, rules), widgets=ipywidgets)
    if is_a_scene(rules):
        return SceneExplorer(cast(PathLike, rules), rules=None, widgets=ipywidgets)

    given = [] if rules is None else inputs.several(rules, "rules", limits.REPORTS)
    offered = given + [name for name in shipped_names() if name not in given]
    loaded = [load_rules(each) for each in offered]
    names = [each.name for each in told_apart(loaded)]
    sources = dict(zip(names, map(_Source, offered, loaded), strict=True))
    return Explorer(sources, ipywidgets)
