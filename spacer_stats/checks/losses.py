"""What an action's effects take off the primary's sheet while it is played out."""

from ..base.errors import SpacerError, slip_for
from ..base.inputs import plain_name
from ..rules import Rules
from ..rules.schema import Action
from .rollers import Sheet

# Each value that has been lowered, and by how much, as in (("strength", 4),).
# It is sorted, so the order in which the losses came never matters.
Losses = tuple[tuple[str, int], ...]
NO_LOSSES: Losses = ()


def wears(action: Action, rules: Rules) -> bool:
    """Whether an effect lowers a value that a later try or effect may read."""
    for row in action.rows.values():
        has_lowered = False
        for effect in row.effects:
            if has_lowered and effect.reads_the_sheet:
                return True
            if rules.lowered_by(effect.add) is not None:
                has_lowered = True
        if has_lowered and row.again and action.repeats:
            return True
    return False


def require_no_misspelt_loss(action: Action, rules: Rules) -> None:
    """Outside a scene, an effect with a misspelt `lowers` would lower nothing."""
    for effect in action.effect_names:
        problem = misspelt_loss(effect, rules)
        if problem:
            raise SpacerError(problem)


def misspelt_loss(effect: str, rules: Rules) -> str:
    """A message if what an effect lowers looks like a slip of the pen, or else "".

    Loading cannot refuse it, since any name may be that of some scene's track.
    """
    kind = rules.effects.get(effect)
    if not kind or not kind.lowers or rules.lowered_by(effect):
        return ""
    meant = _value_meant(plain_name(kind.lowers), rules)
    if not meant:
        return ""
    return (
        f"effects.{effect}.lowers: {kind.lowers!r} is no statistic, skill or "
        f"condition. Did you mean {meant!r}? "
        "If it is a scene's track, give the track a less similar name."
    )


def _value_meant(typed: str, rules: Rules) -> str | None:
    """The value on a sheet that this looks like a slip for, or is short for."""
    # A slip hardly changes the length: "stress" is no slip for "stressed".
    names = {}
    for name in rules.sheet_names:
        if abs(len(name) - len(typed)) <= 1:
            names[plain_name(name)] = name
    near = slip_for(typed, names)
    if near:
        return names[near]
    # A party's sheet may say STR, so a designer may too.
    for name in rules.statistics:
        if plain_name(name)[:3] == typed:
            return name
    return None


def with_loss(losses: Losses, name: str, amount: int) -> Losses:
    totals = dict(losses)
    totals[name] = totals.get(name, 0) + amount
    return tuple(sorted(totals.items()))


def after_losses(sheet: Sheet, losses: Losses, rules: Rules) -> Sheet:
    """A skill's level stops at 0, and a condition that is lowered is gone."""
    lost = dict(losses)
    numbers = {}
    for name, number in sheet.numbers.items():
        numbers[name] = number - lost.get(name, 0)
    for skill in rules.skills:
        numbers[skill] = max(numbers[skill], 0)
    return sheet._replace(
        numbers=numbers,
        size=sheet.size - lost.get("size", 0),
        conditions=sheet.conditions.difference(lost),
    )


def is_out(sheet: Sheet, rules: Rules) -> bool:
    """Whether any score is too low to act."""
    return any(rules.is_too_low(sheet.numbers[name]) for name in rules.statistics)


def on_the_table(sheet: Sheet, rules: Rules) -> Sheet:
    """A score that has fallen below the table of modifiers rolls as its lowest."""
    lowest = rules.scores[0]
    numbers = dict(sheet.numbers)
    for statistic in rules.statistics:
        numbers[statistic] = max(numbers[statistic], lowest)
    return sheet._replace(numbers=numbers)
