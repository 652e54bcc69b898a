"""Scenes from files and overrides."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base import inputs, limits
from ..base.errors import SpacerError, shown
from ..base.files import PathLike, as_path, blaming, is_a_file
from ..rules import Character, Rules, RulesLike, load_rules
from ..rules.idle import require_a_bearing
from ..rules.loading import are_one_game
from ..rules.models import as_settings
from .extending import has_steps, settings_of
from .idle import require_no_idle_key
from .scene import Recipe, Scene

PartyLike = PathLike | Iterable[Character] | None


def load_scene(
    source: PathLike | Scene,
    overrides: Mapping[str, Any] | None = None,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
) -> Scene:
    """Read a scene and check it, perhaps with some changes.

    Args:
        source: The scene's file, or a `Scene` to change further.
        overrides: Dotted keys of the scene, such as "steps.door.difficulty" or
            "characters.Pim.strength", or of its rules, such as "assistance.mode".
            {"characters.Pim": False} leaves Pim out, and a whole table, as in
            {"characters.Nova": {"cool": 14}}, adds somebody. A table merges with the
            file's, key by key.
        rules: A shipped name, a file or `Rules`, in place of the scene's own.
        party: A party's file, or a list of characters, in place of the scene's own.

    Returns:
        A `Scene`, for `play_scene` and the other questions about scenes.

    Example:
        >>> import spacer_stats as ss
        >>> change = {"steps.hatch.difficulty": 26}
        >>> harder = ss.load_scene("reports/scenes/escape.toml", change)
        >>> round(ss.play_scene(harder).success, 3)
        0.618
    """
    if not isinstance(overrides, Mapping | None):
        raise SpacerError(
            f'Overrides are a dict, as in {{"steps.door.difficulty": 21}}, '
            f"not {shown(overrides)}."
        )
    if isinstance(source, Scene) and not overrides and rules is None and party is None:
        return source
    recipe = _recipe(source, overrides)
    if rules is not None:
        recipe = recipe._replace(rules=load_rules(rules), offered=None)
    if party is not None:
        recipe = recipe._replace(party=_given_party(party), sheet=None)
    return _checked(recipe)


def offer_rules(
    source: PathLike | Scene, rules: Rules, overrides: Mapping[str, Any] | None = None
) -> Scene:
    """A scene under a suite's or a page's rules, unless it states another game's."""
    recipe = _recipe(source, overrides)
    if recipe.rules and are_one_game(recipe.rules, rules):
        return _checked(recipe._replace(rules=rules, offered=None))
    return _checked(recipe._replace(offered=rules))


def probe(scene: Scene, overrides: Mapping[str, Any]) -> Scene:
    """A scene with some changes, even if they leave a key idle."""
    return Scene(_recipe(scene, overrides))


def is_a_scene(source: object) -> bool:
    """As against a rule set or a suite, for whatever takes either."""
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Scene)
    path = as_path(source, "It")
    return is_a_file(path) and has_steps(path)


def require_no_idle_setting(variants: Sequence[Scene]) -> None:
    """A setting of the rules need act in only one variant, or under its own rules."""
    first = variants[0]
    with blaming(first.path):
        for scene in variants:
            require_no_idle_key(scene.script)
        try:
            _require_a_bearing(variants)
        except SpacerError:
            if not _has_a_bearing_under_its_own_rules(first):
                raise


def _has_a_bearing_under_its_own_rules(scene: Scene) -> bool:
    try:
        _require_a_bearing([Scene(scene.recipe._replace(rules=None, offered=None))])
    except SpacerError:
        return False
    return True


def _require_a_bearing(variants: Sequence[Scene]) -> None:
    for name in variants[0].script.steps:
        stated = []
        for scene in variants:
            step = scene.script.steps.get(name)
            if step and step.own_settings:
                stated.append((step.rules, step.own_settings))
        with blaming(f"steps.{name}"):
            require_a_bearing(stated)
    overridden = []
    for scene in variants:
        if scene.overrides.of_rules:
            of_steps = [each.rules for each in scene.script.rolled if each.own_settings]
            for rules in [scene.rules, *of_steps]:
                overridden.append((rules, scene.overrides.of_rules))
    require_a_bearing(overridden)


def _checked(recipe: Recipe) -> Scene:
    scene = Scene(recipe)
    require_no_idle_setting([scene])
    return scene


def _recipe(source: PathLike | Scene, overrides: Mapping[str, Any] | None) -> Recipe:
    changes = as_settings(overrides or {})
    if isinstance(source, Scene):
        return source.recipe._replace(overrides=source.recipe.overrides | changes)
    path = as_path(source, "A scene")
    return Recipe(path, settings_of(path), changes)


def _given_party(party: object) -> Path | tuple[Character, ...]:
    if not isinstance(party, Character) and not inputs.is_list(party):
        return as_path(party, "A party that is not a list of characters")
    members = tuple(inputs.several(party, "party", limits.HELPERS))
    for each in members:
        if not isinstance(each, Character):
            raise SpacerError(
                f'A scene needs named characters, such as Character("Vex"), '
                f"not {shown(each)}."
            )
    return members
