"""A notebook panel for trying rules, scores and helpers by hand."""

import html
from collections.abc import Iterable
from typing import Any

from . import inputs, limits, plots
from .analysis.sweeps import sweep
from .analysis.typical import average_score, difficulty_range, trained_score, usual_difficulty
from .degrees import CHARTED
from .errors import SpacerError
from .plots.frame import image
from .questions.odds import odds
from .rules import Rules, RulesLike, load_rules
from .rules.loading import shipped_names, told_apart
from .rules.wording import NATURALS

OWN_READING = "as the rules say"
MOST_HELPERS = 8
METRICS = list(CHARTED)


class Explorer:
    """Shows as a panel in a notebook. `controls` holds its widgets, and `call` the Python for its view."""

    def __init__(self, sources: dict[str, tuple[Rules, str]], widgets: Any) -> None:
        self._sources, self._adjusting, self.call = sources, False, ""
        wide = {"style": {"description_width": "7em"}}
        self.controls = {
            "rules": widgets.Dropdown(description="Rule set", options=list(sources), **wide),
            "action": widgets.Dropdown(description="Action", **wide),
            "reading": widgets.Dropdown(
                description="Crit reading", options=[OWN_READING, *NATURALS, *self._games], **wide
            ),
            "score": widgets.IntSlider(description="Score", **wide),
            "helper_count": widgets.IntSlider(description="Helpers", max=MOST_HELPERS, **wide),
            "helper_score": widgets.IntSlider(description="Helpers' score", **wide),
            "difficulty": widgets.IntSlider(description="Difficulty", **wide),
            "opponent": widgets.IntSlider(description="Opponent", **wide),
        }
        # Plain widgets, because an Output widget would swallow an exception.
        self.answer, self.code = widgets.HTML(), widgets.HTML()
        self.chart = widgets.Image(
            format="png", layout={"width": "460px", "max_width": "100%", "object_fit": "contain"}
        )
        left = widgets.VBox([*self.controls.values(), self.answer], layout={"width": "380px"})
        self.widget = widgets.VBox(
            [widgets.HBox([left, self.chart], layout={"flex_flow": "row wrap"}), self.code]
        )
        self._fit_controls(reset=True)
        self._redraw()
        for control in self.controls.values():
            control.observe(self._changed, "value")

    @property
    def _games(self) -> dict[str, Rules]:
        return {f"{name}'s": load_rules(name) for name in shipped_names()}

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self.widget)  # type: ignore[no-untyped-call]

    def _changed(self, change: Any) -> None:
        if not self._adjusting:
            self._fit_controls(reset=False)
            self._redraw()

    def _fit_controls(self, reset: bool) -> None:
        """Offer only what this rule set and action allow."""
        controls, (rules, _) = self.controls, self._sources[self.controls["rules"].value]
        self._adjusting = True
        try:
            chosen, actions = controls["action"].value, (*rules.statistics, *rules.actions)
            controls["action"].options = actions
            controls["action"].value = chosen if chosen in actions else actions[0]
            action, difficulties = rules.action(controls["action"].value)[1], difficulty_range(rules)
            for name, values, usual in (
                ("score", rules.scores, trained_score(rules)),
                ("helper_score", rules.scores, average_score(rules)),
                ("opponent", rules.scores, average_score(rules)),
                ("difficulty", range(difficulties[0], difficulties[-1] + 11), usual_difficulty(rules)),
            ):
                with controls[name].hold_trait_notifications():
                    controls[name].max, controls[name].min = values[-1], values[0]
                    controls[name].value = (
                        usual if reset or controls[name].value not in values else controls[name].value
                    )
            takes_help = rules.takes_help(controls["action"].value)
            controls["helper_count"].disabled = controls["helper_score"].disabled = not takes_help
            if not takes_help:
                controls["helper_count"].value = 0
            controls["difficulty"].disabled = bool(action.opponent_rolls)
            controls["opponent"].disabled = not action.opponent_rolls
        finally:
            self._adjusting = False

    def _redraw(self) -> None:
        values = {name: control.value for name, control in self.controls.items()}
        rules, source = self._sources[values["rules"]]
        overrides = {}
        if game := self._games.get(values["reading"]):
            overrides = {"criticals": game.criticals.model_dump(exclude_none=True)}
        elif values["reading"] != OWN_READING:
            overrides = {"criticals.naturals": values["reading"]}
        against = "opponent" if self.controls["difficulty"].disabled else "difficulty"
        asked = {"helpers": [values["helper_score"]] * values["helper_count"], against: values[against]}
        arguments = "".join(f", {name}={value!r}" for name, value in asked.items())
        self.call = (
            f"view = ss.load_rules({source}{f', {overrides!r}' if overrides else ''})\n"
            f"print(ss.odds({values['action']!r}, {values['score']}{arguments}, rules=view))\n"
            f"table = ss.sweep({values['action']!r}{arguments}, rules=view)\n"
            f"ss.plots.curves(table, metric={METRICS!r})"
        )
        self.code.value = _preformatted(self.call)
        try:
            rules = load_rules(rules, overrides)
            self.answer.value = _preformatted(odds(values["action"], values["score"], rules=rules, **asked))
            ax = plots.curves(sweep(values["action"], rules=rules, **asked), metric=METRICS, ax=plots.blank())
            ax.axvline(values["score"], color="#999999", linewidth=1, linestyle=":")
            self.chart.value = image(ax, "png", dpi=120)
        except SpacerError as error:
            self.answer.value, self.chart.value = _preformatted(error), b""


def _preformatted(text: object) -> str:
    # JupyterLab typesets $...$ in HTML widgets, but not inside <pre>.
    style = "line-height: 1.35; white-space: pre-wrap; word-break: normal"
    return f'<pre style="{style}">{html.escape(str(text))}</pre>'


def explore(rules: RulesLike | Iterable[RulesLike] = None) -> Explorer:
    """A panel of controls for JupyterLab. It offers the rule sets given, and then the shipped ones."""
    try:
        import ipywidgets
    except ImportError:
        raise SpacerError(
            'explore() needs the notebook extra. In the spacer_stats folder, run: pip install ".[notebook]"'
        ) from None
    given = [] if rules is None else inputs.several(rules, "rules", limits.REPORTS)
    sources = [*given, *(name for name in shipped_names() if name not in given)]
    loaded = told_apart(map(load_rules, sources))
    # A loaded rule set has no spelling that we could know, so the call uses the argument's name.
    held = "rules[{}]" if inputs.is_list(rules) else "rules"
    spelled = [
        held.format(place) if isinstance(each, Rules) else repr(str(each))
        for place, each in enumerate(sources)
    ]
    return Explorer({each.name: (each, text) for each, text in zip(loaded, spelled, strict=True)}, ipywidgets)
