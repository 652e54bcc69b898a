"""Keys of a scene that no party and no house rule could make act, which are refused."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..base import inputs
from ..base.errors import SpacerError
from ..chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from .rolled import EVERY_DEGREE
from .rows import always_lead
from .schema import SceneFile
from .script import Script
from .stage import Stage
from .steps import NAMED, Step

NOBODY_HELPS = (
    'nobody helps here, so it would do nothing. Add helpers = "all", or remove it.'
)
OWN_HELPER = "the lead cannot be their own helper. Name somebody else, or remove it."
LEAVES_FIRST = "the row's next always leaves the step first. Remove one of the two."
RULED_OUT = "the step's own criticals rule this out. Remove the row, or change them."
NEVER_COMES = (
    "every row has a next of its own, so play never comes to this one. Remove it."
)
NOBODY_REROLLS = 'only a character rerolls, and nobody leads here. Add who = "best".'
# A stored file may use these for entries of its own, so they are not refused.
FREE_NAMES = (
    *("dice", "headings", "bestiary", "foes"),
    *("moves", "initiative", "pick", "reroll"),
    *("players", "level", "only", "intended"),
)
NEVER_RUN_OUT = (
    "this is for tries that run out, and here they never can. For retries, write "
    "failure = { again = true } with no next, and a `when` to end them. Or else "
    'remove it, and let failure = { next = "..." } say where a failure leads.'
)


class IdleKey(NamedTuple):
    key: str
    problem: str


def require_no_stray_key(settings: Mapping[str, object]) -> None:
    """Any name goes in these tables, so a key of the file could pass for an entry."""
    _require_none_in_a_scenes_tables(settings)
    _require_none_in_a_fights_tables(settings)


def _require_none_in_a_scenes_tables(settings: Mapping[str, object]) -> None:
    for table in ("counters", "tracks", "endings", "steps"):
        for name, value in _entries(settings.get(table)).items():
            # A counter, a step or an ending may be called `out`, but then is no text.
            if _is_text(value) or name == "format_version":
                _require_not_the_files_own(table, name)
    for name, sheet in _entries(settings.get("characters")).items():
        _require_not_the_files_own("characters", name)
        if _is_text(_entries(sheet).get("out")):
            _require_not_the_files_own(f"characters.{name}", "out")


def _require_none_in_a_fights_tables(settings: Mapping[str, object]) -> None:
    """Nothing else would refuse these, since dice and kinds of foe may go unused."""
    tracks = _entries(settings.get("tracks"))
    for table in ("dice", "foes", "headings"):
        for name in _entries(settings.get(table)):
            if table != "headings" or name not in tracks:
                _require_not_the_files_own(table, name, free=())
    for table in ("counters", "tracks"):
        for name, value in _entries(settings.get(table)).items():
            if isinstance(value, dict):
                _require_not_the_files_own(table, name, free=())
    for kind, sheet in _entries(settings.get("foes")).items():
        for name, value in _entries(sheet).items():
            if name not in tracks and not isinstance(value, int):
                _require_not_the_files_own(f"foes.{kind}", name, free=["name"])


def _entries(table: object) -> Mapping[str, object]:
    return table if isinstance(table, dict) else {}


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not inputs.looks_like_number(value)


def _require_not_the_files_own(
    table: str, name: str, free: Collection[str] = FREE_NAMES
) -> None:
    if name in SceneFile.known_keys() and name not in free:
        raise SpacerError(
            f"{table}.{name}: this is the scene's own {name}, and does nothing under "
            f"[{table}]. Move it above the first [table]."
        )


def require_no_idle_key(script: Script) -> None:
    for stage in script.stages.values():
        step = stage.step
        idle = [*_idle_help(step), *_idle_rows(step), *_idle_ways(stage)]
        if idle:
            raise SpacerError(f"{step.key}.{idle[0].key}: {idle[0].problem}")


def _idle_help(step: Step) -> Iterator[IdleKey]:
    table = step.table
    if not step.helpers and "helpers" not in table.model_fields_set:
        if table.assistance:
            yield IdleKey("assistance", NOBODY_HELPS)
        if "margin_per_helper" in (table.criticals or {}):
            yield IdleKey("criticals.margin_per_helper", NOBODY_HELPS)
    named = [inputs.plain_name(each) for each in table.helpers]
    if step.who == NAMED and named == [inputs.plain_name(str(table.who))]:
        yield IdleKey("helpers", OWN_HELPER)


def _idle_rows(step: Step) -> Iterator[IdleKey]:
    criticals = step.table.criticals or {}
    ignores_naturals = criticals.get("naturals") == "ignore"
    for degree, name in enumerate(DEGREES):
        row = step.table.own_row(degree)
        if row is None:
            continue
        if row.again and always_lead(row.next):
            yield IdleKey(f"{name}.again", LEAVES_FIRST)
        if name not in CRITICALS or row.is_only_words:
            continue
        margin = criticals.get(f"{name.removeprefix('critical_')}_margin")
        if margin is False and ignores_naturals:
            yield IdleKey(name, RULED_OUT)


def _idle_ways(stage: Stage) -> Iterator[IdleKey]:
    step = stage.step
    rows_always_leave = all(always_lead(row.next) for row in step.rows)
    if step.terms and rows_always_leave and not step.table.when:
        # A `next` that only repeats a row's misleads nobody.
        repeated = stage.rows_lead_to(EVERY_DEGREE)
        if any(way.to not in repeated for way in stage.next):
            yield IdleKey("next", NEVER_COMES)
    if step.table.reroll and step.who is None:
        yield IdleKey("reroll", NOBODY_REROLLS)
    if step.table.otherwise and not step.table.fight and not _could_run_out(step):
        yield IdleKey("otherwise", NEVER_RUN_OUT)


def _could_run_out(step: Step) -> bool:
    for row in step.rows[:PLAIN_SUCCESS]:
        if row.again is False or always_lead(row.next):
            continue
        # Only an action has a cap, or a row that bars the way.
        if step.is_an_action or (row.again and step.table.when):
            return True
    return False
