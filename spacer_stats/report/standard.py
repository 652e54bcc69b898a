"""The standard report of a rule set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ..advice.mends.search import Mender
from ..balance import BalanceCheck
from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import PathLike
from ..base.progress import tracked
from ..base.words import listed
from ..rules import Character, Rules, RulesLike, load_rules
from ..scenes.loading import load_scene, offer_rules
from ..scenes.scene import Scene
from . import sections
from .document import Report
from .sections import opening
from .sections.curves import first_curves, more_curves
from .sections.scenes import SceneSection
from .sections.try_a_change import try_a_change
from .sliders.of_a_scene import sliders_that_matter
from .sliders.sliders import Slider, sliders_of

LATER_SECTIONS = (
    sections.help_value,
    sections.actions,
    sections.builds,
    sections.ladder,
)
# A reader has ten minutes, and the general sections need their charts too.
SCENES_WITH_CHARTS = 4
MOST_IN_A_TITLE = 2


def scenes_under(scenes: object, rules: RulesLike) -> list[Scene]:
    """Named rules are offered to a scene's file. A loaded scene keeps its own."""
    given = inputs.several(scenes, "scenes", limits.REPORT_SCENES)
    if rules is None:
        return [load_scene(each) for each in given]
    offered = load_rules(rules)
    return [
        each if isinstance(each, Scene) else offer_rules(each, offered)
        for each in given
    ]


def rules_for(scenes: Sequence[Scene], rules: RulesLike) -> Rules:
    """Where none are named, those that all the scenes share, or else the default."""
    if rules is None and len({each.rules.name for each in scenes}) == 1:
        return scenes[0].rules
    return load_rules(rules)


def standard_report(
    rules: RulesLike = None,
    *,
    party: Iterable[Character] = (),
    balance: BalanceCheck | None = None,
    scenes: PathLike | Scene | Iterable[PathLike | Scene] = (),
    vary: Mapping[str, Any] | None = None,
    **sampling: Any,
) -> Report:
    """Make a report with every standard section that the rule set has a subject for.

    Args:
        rules: A shipped rule set's name, a file or `Rules`. Without it, each scene
            keeps its own, and the report is of those that they share, or the default.
        party: Characters, as `load_party` gives, for a section on who should do what.
        balance: What `balance.check` returns, for a section on its targets.
        scenes: A scene's file or a `Scene`, or several, for a section on each.
        vary: The values to try for up to four dotted keys, of the rules or a scene,
            such as {"players": range(3, 7)}. Each gets a slider.
        **sampling: `trials` or `precision`, `seed` and `threads`, as for `Report`.

    Returns:
        A `Report`. Add to it if you like, and then call its `write(folder)`.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.standard_report("deadstar", trials=1000, seed=1)
        >>> report.title
        'deadstar: odds and balance'
    """
    sliders = sliders_of(vary)
    loaded_scenes = scenes_under(scenes, rules)
    members = inputs.several(party, "party", limits.HELPERS)
    # A party and a suite are written for the default rules, unless told.
    if not members and balance is None:
        rules = rules_for(loaded_scenes, rules)
    rules = load_rules(rules)
    if not all(isinstance(member, Character) for member in members):
        raise SpacerError(
            "A report's party is a list of Characters, such as load_party gives."
        )
    report = Report(_title(rules, loaded_scenes), **sampling)
    steps: list[Callable[[], None]] = []
    steps.append(partial(_scenes, report, loaded_scenes, rules, sliders))
    steps.append(partial(_the_rules, report, rules, [] if loaded_scenes else sliders))
    for section in LATER_SECTIONS:
        steps.append(partial(section, report, rules))
    if members:
        steps.append(partial(sections.crew, report, members, rules, loaded_scenes))
    if balance is not None:
        steps.append(partial(sections.balance, report, balance))
    with tracked(steps, "Working out the report") as queue:
        for step in queue:
            step()
    sections.method(report, rules)
    return report


def _title(rules: Rules, scenes: Sequence[Scene]) -> str:
    if not 0 < len(scenes) <= MOST_IN_A_TITLE:
        return f"{rules.name}: odds and balance"
    return f"{listed(each.name for each in scenes)}, under {rules.name}"


def _scenes(
    report: Report, scenes: Sequence[Scene], rules: Rules, sliders: list[Slider]
) -> None:
    """The sliders come straight after the first scene's answer."""
    if not scenes:
        return
    first, *others = [
        SceneSection(report, scene, has_charts=place < SCENES_WITH_CHARTS)
        for place, scene in enumerate(scenes)
    ]
    first.answer()
    if sliders:
        try_a_change(report, sliders, rules, [each.run for each in [first, *others]])
    elif picked := sliders_that_matter(first.run, first.matters):
        # A value that we picked may be one that the scene cannot take.
        with suppress(SpacerError):
            try_a_change(report, picked, rules, [first.run])
    first.advice()
    for section in others:
        section.answer()
        section.advice()


def _the_rules(report: Report, rules: Rules, sliders: list[Slider]) -> None:
    """The sliders come straight after the first charts."""
    mender = Mender(rules)
    is_a_house_rule = opening.is_a_house_rule(rules)
    opening.house_rule(report, rules)
    if sliders and is_a_house_rule:
        try_a_change(report, sliders, rules, [])
    equals = first_curves(report, rules, opening.worst_of(mender))
    if sliders and not is_a_house_rule:
        try_a_change(report, sliders, rules, [])
    opening.findings_with_mends(report, mender)
    opening.changed_settings_data(report, rules)
    sections.look_up(report, rules)
    more_curves(report, rules, equals)
