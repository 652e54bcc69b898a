"""An action's effects as the engines count them."""

from collections.abc import Sequence

from ..base.files import blaming
from ..engines.steps import Amount, Gains
from ..rules import Rules
from ..rules.amounts import amount_of
from ..rules.schema import Action, Effect
from .check import Check
from .losses import is_out, on_the_table
from .rollers import Sheet, roller_for
from .situation import Situation

# The amounts that a row gives, each after its effect's name.
Gained = Sequence[tuple[str, Amount]]


def gains_by_effect(gained: Gained, action: Action) -> Gains:
    """The amounts as the engines take them: grouped by effect, in order."""
    if not gained:
        return ()
    gains = []
    for effect in action.effect_names:
        gains.append(tuple(amount for name, amount in gained if name == effect))
    return tuple(gains)


def amount_for(effect: Effect, sheet: Sheet, rules: Rules) -> Amount:
    """An effect's dice for this primary, and any save against it."""
    with blaming(f"The amount of {effect.add}"):
        dice = amount_of(effect, rules, sheet.numbers, sheet.size, sheet.conditions)
    # Someone whom an earlier effect has put out has no modifier to save with.
    if not effect.save or is_out(sheet, rules):
        return Amount(dice)
    saver = roller_for(on_the_table(sheet, rules), effect.save.check, rules)
    # The primary saves alone, with none of the caller's bonuses. A plain check of any
    # statistic is such a situation.
    any_statistic = next(iter(rules.statistics))
    save = Check.of(Situation(any_statistic, rules), saver)
    return Amount(dice, save.attempt(rules.difficulty(effect.save.difficulty)))
