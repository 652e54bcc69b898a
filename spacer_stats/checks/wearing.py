"""An action's tries, where an effect weakens the primary as they go."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from ..chance.convolution import chances_of
from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from ..chance.dice import Dice
from ..engines import exact
from ..engines.contests import Attempt
from ..engines.steps import Amount, Branch, Fork
from ..rules.schema import Effect
from .check import Check
from .gains import Gained, amount_for, gains_by_effect
from .losses import NO_LOSSES, Losses, after_losses, is_out, on_the_table, with_loss
from .retries import UNTRIED, Retries, Tries, with_history
from .rollers import Sheet, roller_for
from .situation import Situation


class WornTries(NamedTuple):
    """The tries so far, and what they have taken off the primary."""

    tries: Tries
    losses: Losses


def worn(state: Tries | WornTries) -> WornTries:
    """Either kind of state as `WornTries`."""
    if isinstance(state, WornTries):
        return state
    return WornTries(state, NO_LOSSES)


class WearingRetries:
    """Retries in which an effect lowers a value that is read afterwards.

    What follows depends on how much was lost, so each such amount is rolled as a fork.
    A state may also be plain `Tries`, so these start from `UNTRIED` as any retries do.
    """

    def __init__(self, plain: Retries, check: Check, difficulty: int | None) -> None:
        self.plain = plain
        self.first = plain.first
        self.again = plain.again
        self.rows = plain.rows
        self.counts = plain.counts
        self.most_tries = plain.most_tries

        self.check = check
        self.difficulty = difficulty
        self.action = check.situation.action
        self.rules = check.situation.general_rules
        self._first_attempts: dict[Losses, Attempt] = {}

        # Retries that are equal in all this play alike, and so can share one walk.
        sheet = check.primary.sheet
        self._identity = (
            plain,
            _rules_of_wear(check.situation),
            tuple(sheet.numbers.items()),
            sheet.size,
            sheet.holding(check.is_assisted),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WearingRetries) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        # This decides which dice a seed gives.
        return f"Wearing{self.plain!r}"

    def attempt(self, state: Tries | WornTries) -> Attempt:
        tries, losses = worn(state)
        if losses not in self._first_attempts:
            self._first_attempts[losses] = self._first_attempt_after(losses)
        weakened = self.plain._replace(first=self._first_attempts[losses])
        return weakened.attempt(tries)

    def turn(self, state: Tries | WornTries) -> Fork:
        return Fork(self.attempt(state), partial(self._after_roll, worn(state)))

    def followers(
        self, state: Tries | WornTries, degree: int
    ) -> list[WornTries | None]:
        outcome = self._after_roll(worn(state), degree)
        return [branch.following for branch in _possible_ends(outcome)]

    def aftermath(self, degree: int) -> Fork | Branch:
        return self._after_roll(worn(UNTRIED), degree)

    def _sheet_after(self, losses: Losses) -> Sheet:
        return after_losses(self.check.primary.sheet, losses, self.rules)

    def _first_attempt_after(self, losses: Losses) -> Attempt:
        """The first try, as it would be for a primary who had these losses."""
        situation = self.check.situation
        sheet = on_the_table(self._sheet_after(losses), self.rules)
        primary = roller_for(sheet, self.action.check, situation.rules, situation.pick)
        check = Check(situation, primary, self.check.help, self.check.opponent)
        return check.attempt(self.difficulty)

    def _after_roll(self, state: WornTries, degree: int) -> Fork | Branch:
        row = self.action.by_degree[degree]
        return self._apply(row.effects, state, degree, gained=())

    def _apply(
        self, effects: tuple[Effect, ...], state: WornTries, degree: int, gained: Gained
    ) -> Fork | Branch:
        """Apply the first of these effects, then the rest, then end the turn.

        So each effect finds the primary as those before it have left them.
        """
        sheet = self._sheet_after(state.losses)
        if not effects:
            return self._end_turn(state, degree, gained, sheet)
        effect = effects[0]
        rest = effects[1:]

        conditions = sheet.holding(self.check.is_assisted)
        if not effect.applies(with_history(conditions, state.tries.history)):
            return self._apply(rest, state, degree, gained)

        amount = amount_for(effect, sheet, self.rules)
        lowered = self.rules.lowered_by(effect.add)
        if lowered is None:  # it is only counted, so it need not be rolled here
            return self._apply(rest, state, degree, (*gained, (effect.add, amount)))

        def lose(lost: int) -> Fork | Branch:
            if lost <= 0:
                return self._apply(rest, state, degree, gained)
            worse = WornTries(state.tries, with_loss(state.losses, lowered, lost))
            gain = (effect.add, Amount(Dice(flat=lost)))
            return self._apply(rest, worse, degree, (*gained, gain))

        def roll_the_loss() -> Fork | Branch:
            if amount.dice.terms:
                return Fork(amount.dice, lose)
            return lose(amount.dice.flat)

        def after_save(save_degree: int) -> Fork | Branch:
            if save_degree >= PLAIN_SUCCESS:
                return lose(0)
            return roll_the_loss()

        if amount.save:
            return Fork(amount.save, after_save)
        return roll_the_loss()

    def _end_turn(
        self, state: WornTries, degree: int, gained: Gained, sheet: Sheet
    ) -> Branch:
        usual = self.plain.branch(state.tries, degree)
        gains = gains_by_effect(gained, self.action)
        if usual.following is None:
            return Branch(None, usual.events, gains)
        if is_out(sheet, self.rules):  # so the action ends on this degree after all
            return Branch(None, (*usual.events, DEGREES[degree]), gains)
        return Branch(WornTries(usual.following, state.losses), usual.events, gains)


@lru_cache(maxsize=64)
def _rules_of_wear(situation: Situation) -> str:
    """All the settings that decide what a loss does, as text that can be compared."""
    rules = situation.general_rules
    action = situation.action
    rolled = [action.check]
    for effect in action.effects:
        if effect.save:
            rolled.append(effect.save.check)
    checks = {}
    for name in rolled:
        for part in rules.parts_of(name):
            checks[part] = rules.checks.get(part)
    effects = [row.effects for row in action.by_degree]
    lowered = [rules.lowered_by(name) for name in action.effect_names]
    return repr(
        (rules.modifiers, checks, effects, lowered, action.modifiers, situation.options)
    )


def _possible_ends(node: Fork | Branch) -> Iterator[Branch]:
    """Every branch that some way of rolling leads to."""
    if isinstance(node, Branch):
        yield node
        return
    if isinstance(node.roll, Dice):
        chances = enumerate(chances_of(node.roll).tolist(), start=node.roll.lowest)
    else:
        chances = enumerate(exact.degrees(node.roll))
    for result, chance in chances:
        if chance:
            yield from _possible_ends(node.then(result))
