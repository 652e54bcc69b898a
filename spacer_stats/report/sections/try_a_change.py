"""The section in which a reader drags sliders, and sees the figures follow."""

from collections.abc import Sequence

from ...base.errors import SpacerError, hint
from ...base.files import blaming
from ...questions.scene_result import SceneResult
from ...rules import Rules
from ...rules.loading import are_one_game
from ...scenes.loading import probe
from ..document import Report
from ..sliders.of_a_scene import as_it_stands, scene_panel
from ..sliders.of_rules import rules_panel
from ..sliders.sliders import Slider, require_few_enough, value_at


def try_a_change(
    report: Report, sliders: Sequence[Slider], rules: Rules, runs: Sequence[SceneResult]
) -> None:
    """Each scene, and the rules, gets a panel if any slider bears on it."""
    scenes_of = {each.key: _reached_by(each, rules, runs) for each in sliders}
    now = {each.key: _as_written(each, rules, scenes_of[each.key]) for each in sliders}
    sliders = [each.with_a_place_for(now[each.key]) for each in sliders]
    require_few_enough(sliders)

    def places_of(own: list[Slider]) -> list[int]:
        return [sliders.index(each) for each in own]

    panels = []
    for run in runs:
        own = [each for each in sliders if run in scenes_of[each.key]]
        if own:
            panel = scene_panel(run, own, report.seed, report.trials)
            panels.append(panel | {"sliders": places_of(own)})
    own = [each for each in sliders if each.is_for_rules]
    if own:
        panels.append(rules_panel(rules, own) | {"sliders": places_of(own)})
    described = [
        each.as_data(now[each.key]) | {"file": _file_of(each, scenes_of[each.key])}
        for each in sliders
    ]
    report.heading("Try a change")
    report.sliders({"sliders": described, "panels": panels})


def _reached_by(
    slider: Slider, rules: Rules, runs: Sequence[SceneResult]
) -> list[SceneResult]:
    if slider.is_for_rules:
        return [run for run in runs if are_one_game(run.rules, rules)]
    reached = []
    problems = []
    for run in runs:
        try:
            probe(run.scene, {slider.key: slider.values[0]})
        except SpacerError as error:
            problems.append(error)
        else:
            reached.append(run)
    if reached:
        return reached
    with blaming(f"To vary {slider.key}"):
        if problems:
            raise problems[0]
        raise _no_such_setting(slider, rules)


def _no_such_setting(slider: Slider, rules: Rules) -> SpacerError:
    return SpacerError(
        "the rules have no such setting. If it is a scene's, give the scene too. "
        + hint(slider.path[0], rules.known_keys())
    )


def _as_written(slider: Slider, rules: Rules, runs: Sequence[SceneResult]) -> object:
    """None unless everything that the slider reaches has one value for it."""
    if slider.is_for_rules:
        every = [rules, *(run.rules for run in runs)]
        own = [value_at(slider.path, each.settings()) for each in every]
    else:
        own = [as_it_stands(slider, run.scene) for run in runs]
    first, *others = own
    return first if all(each == first for each in others) else None


def _file_of(slider: Slider, runs: Sequence[SceneResult]) -> str:
    if slider.is_for_rules:
        return "the rules"
    return " and ".join(run.scene.path.name for run in runs)
