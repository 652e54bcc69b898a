"""Commands for scenes."""

import json as json_format
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

import spacer_stats as ss

from ..base.errors import SpacerError
from ..rules.settings import combinations_of, leaves
from . import options as o
from .given import Given, grades_in, take_overrides, varied_in
from .printing import say, show_handout, show_table
from .rules import write_starter
from .workers import workers

app = typer.Typer()

STARTER = Path(__file__).parents[1] / "scenes" / "starter.toml"
FIGHT_STARTER = STARTER.with_name("fight_starter.toml")
OTHER_RULES = o.option("rules", "A rule set, in place of the scene's own.", "RULES")
OTHER_PARTY = o.file_option(
    "party", "A CSV, .xlsx or .ods file of characters, in place of the scene's own."
)
SET_IN_SCENE = o.repeatable(
    "set",
    "Change a setting of the scene or its rules: steps.door.difficulty=21.",
    "KEY=VALUE",
)
MAX_ATTEMPTS = o.option(
    "max_attempts", "The most attempts in the whole scene. Default: 1000."
)
PLAY = o.option("play", "How the players choose: habit, the default, or best.", "WAY")
EXACT = o.option(
    "exact", "Insist on the exact answer, however long it takes.", "", kind=bool
)
SCENE_OPTIONS = (
    *o.SAMPLING,
    EXACT,
    MAX_ATTEMPTS,
    PLAY,
    OTHER_RULES,
    OTHER_PARTY,
    SET_IN_SCENE,
)


def take_scene(path: object, given: Given) -> "ss.Scene":
    """Load a scene, and take the options that say what it is out of those given."""
    rules = given.pop("rules", None)
    party = given.pop("party", None)
    return ss.load_scene(str(path), take_overrides(given), rules=rules, party=party)


@app.command()
@o.taking(
    o.argument(
        "files",
        "A scene's file. 'init' writes a starter, as scene.toml or the file after it.",
        "FILE",
        kind=list[str],
    ),
    *SCENE_OPTIONS,
    o.switch("story", "Also tell one run, roll by roll. --seed picks which."),
    o.switch("fight", "With init: write a starter that has a fight."),
    o.JSON,
)
def scene(files: list[str], story: bool, fight: bool, json: bool, **given: Any) -> None:
    """Play a party through a scene. It is exact unless it is too large, or you give
    --trials or --precision.
    """
    first, *others = files
    if first == "init":
        if given or story or json or len(others) > 1:
            raise SpacerError("scene init takes only --fight, and the file to write.")
        path = Path(others[0] if others else "scene.toml")
        write_starter(path, FIGHT_STARTER if fight else STARTER)
        say(f"Wrote {path}. Edit it, then run: spacer-stats scene {path}")
        return
    if fight:
        raise SpacerError(
            "--fight goes only with init: spacer-stats scene init --fight"
        )
    if others:
        raise SpacerError("Name one scene at a time.")

    loaded = take_scene(first, given)
    result = ss.play_scene(loaded, **given)
    told = {}
    if story:
        told["story"] = result.story(given.get("seed"))
    if json:
        say(json_format.dumps(result.to_dict() | told, indent=2))
    else:
        say("\n\n".join([str(result), *told.values()]))


@app.command()
@o.taking(
    o.argument("file", "A scene's file.", "SCENE"),
    *SCENE_OPTIONS,
    o.option("top", "How many rows to print. Default: 200.", default="200"),
    o.CHART,
    o.OUT,
)
def what_matters(
    file: str,
    top: str,
    chart: Path | None = None,
    out: Path | None = None,
    **given: Any,
) -> None:
    """How much each small change to a scene moves its chance of success."""
    from ..advice.matters import told_from_nothing

    loaded = take_scene(file, given)
    table = ss.what_matters(loaded, **given)
    charts = {}
    if chart:
        drawn = ss.plots.what_matters(table, ax=ss.plots.blank())
        charts[chart] = ss.plots.frame.file_bytes(drawn, chart)
    columns = ["change", "gain", "gain_low", "gain_high", "success"]
    shown = table if out else told_from_nothing(table)
    show_table(shown, out, columns, top, also=charts)


@app.command()
@o.taking(
    o.argument("file", "A scene's file.", "SCENE"),
    o.option(
        "find",
        "What to find, and among which values: counters.raiders=0-15.",
        "KEY=LIST",
        default=o.REQUIRED,
    ),
    o.repeatable(
        "success", "A chance for each column. Default: easy=95%,fair=80%,deadly=50%."
    ),
    o.repeatable("vary", "Values to try, for the rows: players=3-6.", "KEY=LIST"),
    *SCENE_OPTIONS,
    o.option("jobs", "How many rows to work on at once. Default: 1.", default="1"),
    o.OUT,
)
def encounter_table(
    file: str, find: str, jobs: str, out: Path | None = None, **given: Any
) -> None:
    """A table for a rulebook: how many foes make an easy, a fair and a deadly fight."""
    loaded = take_scene(file, given)
    to_find = varied_in([find])
    settings = varied_in(given.pop("vary", []))
    _require_not_set(to_find, "--find", loaded)
    _require_not_set(settings, "--vary", loaded)
    grades = grades_in(given.pop("success")) if "success" in given else None
    rows = len(combinations_of(settings)) if settings else 1
    with workers(jobs, rows) as executor:
        table = ss.encounter_table(
            loaded, to_find, grades, settings, executor=executor, **given
        )
    show_handout(table, out)


def _require_not_set(keys: Iterable[str], option: str, scene: "ss.Scene") -> None:
    """The values that are tried would replace the one that --set gave."""
    from ..advice.encounters.keys import plain_key

    fixed = [plain_key(".".join(path)) for path, _ in leaves(scene.recipe.overrides)]
    for key in keys:
        if plain_key(key) in fixed:
            raise SpacerError(
                f"{option} tries values of {key}, so --set cannot fix it too. "
                "Leave one of them out."
            )
