"""Checks across settings: every name is declared, and none contradicts another."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache

from pydantic import ValidationError

from ..base.errors import SpacerError, slip_for, unknown
from ..base.files import blaming
from ..base.inputs import looks_like_number, plain_name
from ..chance.curves import ON_CURVE
from ..chance.dice import NO_DICE
from .amounts import check_amount
from .models import Model
from .rule_set import Rules
from .schema import (
    AFTER_SUCCESS,
    ASSISTED,
    Action,
    Assistance,
    CheckRule,
    Conditional,
    Creation,
    Criticals,
    Effect,
)

MOST_PARTS = 50
# Where each kind of setting belongs.
HOMES: dict[str, type[Model]] = {
    "under [assistance]": Assistance,
    "under [criticals]": Criticals,
    "under [creation]": Creation,
    "above the first [table]": Rules,
    "under its action": Action,
}
# A statistic or a skill is an argument of Character, so it cannot be one of these.
CHARACTER_WORDS = (
    "name",
    "size",
    "conditions",
    "frames",
    "level",
    "scores",
    "rules",
    "rating",
)
# An effect is a column of tables, so it cannot be one of these.
TABLE_WORDS = (
    *ON_CURVE, "rules", "action", "score", "roll", "helper_roll", "helpers",
    "helper_count", "helper_score", "difficulty", "opponent", "bonus", "situation",
    "criticals", "trials", "seed", "primary", "cannot_help", "succeeded", "unresolved",
    "cut_off", "attempts", "frames", "help_gain", "averages", "ranked_by",
)  # fmt: skip


def check_consistency(rules: Rules) -> None:
    _check_basics(rules)
    _check_rolling(rules)
    _check_scores(rules)

    _check_no_strays("difficulties", rules.difficulties)
    _check_no_strays("statistics", rules.statistics)
    _check_names("statistics", rules.statistics, taken=CHARACTER_WORDS)
    _check_names("checks", rules.checks, taken=rules.statistics)
    _check_names("checks", rules.skills, taken=CHARACTER_WORDS)
    _check_names("actions", rules.actions, taken=rules.statistics)
    _check_names("conditions", rules.conditions, taken=(ASSISTED, AFTER_SUCCESS))
    _check_names("difficulties", rules.difficulties, taken=())
    _check_names("effects", rules.effect_names, taken=TABLE_WORDS)

    for name, rule in rules.checks.items():
        _check_named_check(rules, f"checks.{name}", rule)
    for name in rules.checks:
        _check_no_circle(rules, name)

    for name, action in rules.actions.items():
        _check_action(rules, f"actions.{name}", action)
        try:
            _check_rolling(rules.for_action(name))
        except SpacerError as error:
            raise SpacerError(f"actions.{name}.{error}") from None


# Numbers


def _check_basics(rules: Rules) -> None:
    for key in ("name", "statistics", "modifiers"):
        if not getattr(rules, key):
            raise SpacerError(f"{key}: it is empty.")
    base = rules.base_die
    if base.lowest == base.highest and base != NO_DICE:
        raise SpacerError(
            f'base_die: {base} never varies. Write dice, as in "d20", or 0 for none.'
        )


def _check_scores(rules: Rules) -> None:
    """Each of these scores is on the table, and no lower than the one before it."""
    ladder = {"starting_score": rules.starting_score}
    creation = rules.creation
    if creation:
        ladder["creation.highest_score"] = creation.highest_score
        ladder["creation.highest_levelled_score"] = creation.highest_levelled_score
        count = len(rules.statistics)
        if creation.statistics_per_level > count:
            raise SpacerError(f"creation.statistics_per_level: there are only {count}.")
    floor = rules.scores[0]
    top = rules.scores[-1]
    for key, score in ladder.items():
        if not floor <= score <= top:
            raise SpacerError(
                f"{key}: it must be from {floor} to {top}, "
                f"the top of [modifiers], not {score}."
            )
        floor = score


def _check_rolling(rules: Rules) -> None:
    """The settings that an action may have its own of."""
    _check_naturals(rules)
    if rules.assistance:
        _check_assistance(rules, rules.assistance)


def _check_naturals(rules: Rules) -> None:
    base = rules.base_die
    if not base.terms:
        return
    low, high = rules.naturals
    for key, face in (("natural_low", low), ("natural_high", high)):
        if not base.lowest <= face <= base.highest:
            raise SpacerError(
                f"criticals.{key}: {base} never shows {face}. "
                f"Choose from {base.lowest} to {base.highest}."
            )
    if low >= high:
        raise SpacerError(
            f"criticals.natural_low: {low} must be below natural_high, which is {high}."
        )


def _check_assistance(rules: Rules, assistance: Assistance) -> None:
    if assistance.aid:
        _check_difficulty(rules, "assistance.aid.difficulty", assistance.aid.difficulty)
    elif assistance.mode == "aid":
        raise SpacerError(
            "assistance.aid: this mode needs it, "
            "as in aid = { difficulty = 10, success = 2 }."
        )
    least = assistance.min_helper_score
    top = rules.scores[-1]
    if least and least > top:
        raise SpacerError(f"assistance.min_helper_score: no score is above {top}.")


def _check_difficulty(rules: Rules, key: str, difficulty: int | str) -> None:
    with blaming(key):
        rules.difficulty(difficulty)


# The names that a file gives


def _check_no_strays(table: str, entries: Mapping[str, object]) -> None:
    """Any name goes in this table, so a setting typed under it would pass for one."""
    for home, model in HOMES.items():
        # "bonus" is a setting, but as likely to be meant as a name.
        keys = [key for key in model.known_keys() if key != "bonus"]
        for name, value in entries.items():
            is_a_setting = name in keys and _could_be_set(model, name, value)
            if is_a_setting or _is_near_a_key(name, home):
                raise SpacerError(
                    f"{table}.{name}: this is a setting, "
                    f"and belongs {home}, not under [{table}]."
                )


@lru_cache(maxsize=1024)
def _is_near_a_key(name: str, home: str) -> bool:
    """Only keys of several words count, since nobody hits on those by chance."""
    keys = [key for key in HOMES[home].known_keys() if "_" in key]
    return bool(get_close_matches(plain_name(name), keys, n=1, cutoff=0.9))


def _could_be_set(model: type[Model], key: str, value: object) -> bool:
    """A statistic may well be called Ties, but its title will not be "opponent"."""
    if isinstance(value, str) and (plain_name(value) == key or model is Action):
        return False
    try:
        model.model_validate({key: value})
    except ValidationError as error:
        # The other settings are missing, of course. Only a fault in this one counts.
        for problem in error.errors():
            if problem["type"] != "missing" and problem["loc"]:
                return False
    return True


def _check_names(table: str, names: Iterable[str], taken: Iterable[str]) -> None:
    """Questions ignore letter case, so `Green` beside `green` would change nothing."""
    seen = {plain_name(name): name for name in taken}
    for name in names:
        if not name.strip() or looks_like_number(name) or not name.isprintable():
            raise SpacerError(f"{table}: {name!r} cannot be a name. Use a word.")
        other = seen.get(plain_name(name))
        if other is not None:
            advice = "Spell it so, or choose another"
            if other == name:
                advice = "Choose another"
            raise SpacerError(f"{table}.{name}: the name {other!r} is taken. {advice}.")
        seen[plain_name(name)] = name


# The names that a file uses


def _require_declared(
    key: str, name: str | None, known: Collection[str], kind: str
) -> None:
    if name is not None and name not in known:
        raise SpacerError(f"{key}: {unknown(kind, name, known)}")


def _require_rollable(rules: Rules, key: str, name: str | None) -> None:
    _require_declared(key, name, rules.check_names, "statistic or check")


def _require_condition(rules: Rules, key: str, name: str | None) -> None:
    _require_declared(key, name, rules.conditions, "condition")


def _check_when_and_unless(key: str, item: Conditional, known: list[str]) -> None:
    _require_declared(f"{key}.when", item.when, known, "condition")
    _require_declared(f"{key}.unless", item.unless, known, "condition")


def _check_named_check(rules: Rules, key: str, rule: CheckRule) -> None:
    if not rule.rolls:
        raise SpacerError(f"{key}.rolls: name at least one statistic.")
    for part in rule.rolls:
        _require_rollable(rules, f"{key}.rolls", part)
    _require_condition(rules, f"{key}.disadvantage_when", rule.disadvantage_when)


def _check_no_circle(rules: Rules, start: str) -> None:
    parts = list(rules.checks[start].rolls)
    for part in parts:  # the list grows as we go
        if part == start or len(parts) > MOST_PARTS:
            raise SpacerError(
                f"checks.{start}.rolls: checks roll each other in a circle, "
                f"or over {MOST_PARTS} deep."
            )
        if part in rules.checks:
            parts += rules.checks[part].rolls


def _check_action(rules: Rules, key: str, action: Action) -> None:
    _require_rollable(rules, f"{key}.check", action.check)
    _require_rollable(rules, f"{key}.helpers_roll", action.helpers_roll)
    _require_rollable(rules, f"{key}.opponent_rolls", action.opponent_rolls)
    for condition in action.blocked_by:
        _require_condition(rules, f"{key}.blocked_by", condition)
    _require_condition(rules, f"{key}.no_roll_when", action.no_roll_when)

    if action.difficulty is not None:
        _check_difficulty(rules, f"{key}.difficulty", action.difficulty)
        if action.opponent_rolls:
            raise SpacerError(
                f"{key}.difficulty: the opponent's roll is the difficulty here. "
                "Remove one of the two."
            )

    conditions = [*rules.conditions, ASSISTED]
    for place, modifier in enumerate(action.modifiers, start=1):
        _check_when_and_unless(f"{key}.modifiers[{place}]", modifier, conditions)
    for degree, row in action.rows.items():
        for place, effect in enumerate(row.effects, start=1):
            _check_effect(rules, f"{key}.{degree}.effects[{place}]", effect)


def _check_effect(rules: Rules, key: str, effect: Effect) -> None:
    # An effect need not be declared, unless it looks like a slip for one that is.
    if effect.add not in rules.effects:
        near = slip_for(effect.add, rules.effects)
        if near:
            raise SpacerError(
                f"{key}.add: Unknown effect {effect.add!r}. Did you mean {near!r}? "
                f"If it is new, declare it under [effects]: {effect.add} = {{}}"
            )
    _check_when_and_unless(key, effect, [*rules.conditions, ASSISTED, AFTER_SUCCESS])
    with blaming(f"{key}.amount"):
        check_amount(effect, rules)
    if effect.save:
        _require_rollable(rules, f"{key}.save.check", effect.save.check)
        _check_difficulty(rules, f"{key}.save.difficulty", effect.save.difficulty)
