"""Commands that say what is wrong, and what to change."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import spacer_stats as ss

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import counted, wrapped
from ..rules.settings import settings_words
from . import options as o
from .balance import suite_as_set
from .given import take_overrides, take_rules, varied_in
from .printing import say, show_table
from .scenes import (
    EXACT,
    MAX_ATTEMPTS,
    OTHER_PARTY,
    SCENE_OPTIONS,
    SET_IN_SCENE,
    take_scene,
)

if TYPE_CHECKING:
    from ..advice.mends.search import Mend
    from ..advice.mends.together import Together
    from ..balance.mending import Mending

app = typer.Typer()

WIDTH = 100
# Where the text of a list's item starts, after "  1. " or "  -  ".
HANGING = " " * 5
EACH_ALONE = "Each mend was tried alone, and two may clash. --out tries them together."


def _paragraph(text: str) -> str:
    return "\n".join(wrapped(text, WIDTH))


def _item(text: str) -> str:
    return "\n".join(wrapped(text, WIDTH, "  ", HANGING))


def _under_item(text: str) -> str:
    return "\n".join(wrapped(text, WIDTH, HANGING, HANGING))


@app.command()
@o.taking(
    o.argument(
        "source", "A rule set or a scene. Default: spacer.", "[FILE]", default=None
    ),
    o.RULE_SET,
    o.file_option("scene", "Find the problems of this scene."),
    OTHER_PARTY,
    SET_IN_SCENE,
    *o.SAMPLING,
    EXACT,
    MAX_ATTEMPTS,
    o.OUT,
)
def findings(
    scene: Path | str | None = None, out: Path | None = None, **given: Any
) -> None:
    """The balance problems of a rule set or a scene, most serious first."""
    from ..questions.reading import caption, distinct
    from ..questions.table import NOTE
    from ..scenes.loading import is_a_scene

    if scene is None and is_a_scene(given.get("source")):
        scene = given.pop("source")
    source = take_rules(given)
    if scene:
        given["rules"] = source
        loaded = take_scene(scene, given)
        table = ss.findings(scene=loaded, **given)
    else:
        rules = ss.load_rules(source, take_overrides(given))
        table = ss.findings(rules, **given)
    if out:
        show_table(table, out)
        return

    texts = [f"({row.severity}) {row.finding}" for row in table.itertuples()]
    if not texts:
        texts.append("No findings.")
    if scene:
        texts.append(caption(table))
    else:
        texts += distinct(table, NOTE)
    say("\n\n".join(_paragraph(text) for text in texts if text))


@app.command()
@o.taking(
    o.argument("source", "A rule set. Default: spacer.", "[RULES]", default=None),
    *o.RULES,
    o.file_option("suite", "A suite whose targets to meet, or to keep."),
    o.option(
        "top", "How many mends to print for each finding. Default: 3.", default="3"
    ),
    o.file_option(
        "out", "Write one house rule that mends all it can (.toml), or the table."
    ),
)
def mend(
    top: str, suite: Path | None = None, out: Path | None = None, **given: Any
) -> None:
    """For each finding, the gentlest changes that remove it."""
    from ..balance.mending import Mending, new_house_rule

    source = take_rules(given)
    most = inputs.whole(top, "--top", low=1)
    house_rule = None
    if out and out.suffix.lower() == ".toml":
        house_rule = new_house_rule(out)
    overrides = take_overrides(given)
    if suite:
        loaded, rules = suite_as_set(suite, source, overrides)
        mending = Mending(rules, loaded)
    elif overrides:
        mending = Mending(ss.load_rules(source, overrides), suite=None)
    else:
        mending = Mending(source, suite=None)

    if house_rule:
        result = mending.write(house_rule, source)
        say(_house_rule_words(house_rule, result))
    elif out:
        show_table(mending.table, out)
    else:
        say(_mending_words(mending, most))


def _house_rule_words(path: Path, result: "Together") -> str:
    lines = [f"Wrote {path}, with {counted(len(result.mends), 'change')}."]
    lines += [_item(f"-  {each.words}") for each in result.mends]
    verdict, *details = result.verdict
    lines.append(verdict)
    lines += [_item(f"-  {detail}") for detail in details]
    lines += [_paragraph(note) for note in result.notes]
    return "\n".join(lines)


def _mending_words(mending: "Mending", most: int) -> str:
    from ..advice.mends.disturbance import EVERYDAY

    parts = []
    for finding, mends, why_none in mending.remedies:
        lines = [_paragraph(str(finding))]
        if mends:
            lines += _mend_lines(mends, most)
        else:
            lines.append(f"  {why_none}.")
        parts.append("\n".join(lines))
    if parts:
        parts.append(_paragraph(" ".join([EACH_ALONE, EVERYDAY, *mending.notes])))
    else:
        parts.append("No findings.")
        parts += [_paragraph(note) for note in mending.notes]
    parts += [_paragraph(note) for note in mending.mender.heeded.notes]
    return "\n\n".join(parts)


def _mend_lines(mends: list["Mend"], most: int) -> list[str]:
    lines = []
    for place, each in enumerate(mends[:most], start=1):
        lines.append(_item(f"{place}. {each.words}"))
        lines.append(_under_item(settings_words(each.change.settings)))
        lines += [_under_item(effect) for effect in each.side_effects]
    if len(mends) > most:
        lines.append(f"  And {len(mends) - most} more: see --top.")
    return lines


@app.command()
@o.taking(
    o.argument("file", "A scene or a suite.", "FILE"),
    o.VARY,
    o.option("success", "The chance that a scene should have, such as 75%.", "P"),
    *SCENE_OPTIONS,
    o.TOP,
    o.OUT,
)
def tune(
    file: str,
    top: str,
    vary: list[str] | None = None,
    out: Path | None = None,
    **given: Any,
) -> None:
    """Which values give a scene a wanted chance, or meet a suite's targets."""
    from ..scenes.loading import is_a_scene
    from ..sweeps.notes import ROW_NOTE

    if not vary:
        raise SpacerError("Say what to try, as in --vary steps.door.difficulty=12-24.")
    settings = varied_in(vary)
    if is_a_scene(file):
        scene = take_scene(file, given)
        table = ss.tune(scene, settings, **given)
        figures = ["success", "success_low", "success_high", "off_by"]
    else:
        source = given.pop("rules", None)
        suite, rules = suite_as_set(file, source, take_overrides(given))
        table = ss.tune(suite, settings, rules=rules, **given)
        figures = ["meets_targets", "disturbance", "misses"]
    show_table(table, out, [*settings, *figures, ROW_NOTE], top)
