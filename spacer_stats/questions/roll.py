"""Raw trials, for the questions that nothing else answers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..base import limits
from ..chance.degrees import DEGREES, PLAIN_SUCCESS, degrees_of, natural_kinds, reaches
from ..chance.dice import Dice
from ..checks.assistance import OneTotal
from ..checks.check import Check, resolve
from ..checks.explanation import headline
from ..checks.options import Options, asks_who
from ..checks.rollers import Participant, Roller, total_of
from ..checks.situation import Situation
from ..engines.sampled.bits import Bits, Rolled
from ..engines.sampled.blocks import Job, in_blocks
from ..engines.sampled.rolling import roll_dice, roll_throw
from ..engines.sampled.samplers import dice_in
from ..engines.sampling import Sampling
from ..rules import RulesLike

USUAL_TRIALS = 10_000


@asks_who
def roll(
    action: str,
    who: Participant,
    *,
    difficulty: int | str | None = None,
    helpers: Iterable[Participant] = (),
    opponent: Participant | None = None,
    rules: RulesLike = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Roll one attempt many times, and get every roll as a row of a table.

    Args:
        action: An action, such as "lift", or a statistic for a plain check.
        who: Whoever leads: a score, or a `Character`.
        difficulty: A number, or a name from the rules such as "red".
        helpers: A list of scores or characters who help.
        opponent: A score or a character whose roll is the difficulty.
        rules: A shipped name such as "srd5", a rules file, or loaded `Rules`.
        trials: How many rows to roll: 10,000 unless you say.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll. By default all of them, up to 4.
        **options: As for `odds`: bonus, advantage, disadvantage, conditions, size,
            statistic, opponent_statistic and helpers_roll.

    Returns:
        A pandas DataFrame with a row for each trial. It has:
            primary_base, primary_modifier: What the base die showed, and what the
                modifier came to. Likewise `helper_1_base`, `opponent_base` and so on,
                for everyone who rolls, and `primary_bonus` and the like for any bonus.
            total, needed, margin: The total, what it had to reach with any opponent's
                roll, and the first less the second. They are blank if nothing is
                rolled.
            degree: One of the four degrees, by name.
            success: True for a success, critical or not.
            seed: The seed that gives the same rolls again.
        Where everyone rolls alone, each also has a `_total` and a `_degree`, and
        `total` is that of the one whose roll decides.

    Example:
        >>> import spacer_stats as ss
        >>> rolls = ss.roll("cool", 14, difficulty=15, seed=1)
        >>> len(rolls)
        10000
        >>> missed_by_one = rolls["margin"] == -1
        >>> print(f"{missed_by_one.mean():.0%}")
        5%
    """
    situation = Situation(action, rules, Options.of(options))
    check, number = resolve(situation, who, helpers, opponent, difficulty)
    sampling = Sampling.of(trials, precision, seed, threads, USUAL_TRIALS)
    _require_room(check, sampling.trials)
    if check.attempt(number).is_rolled:
        table = _rolled(check, number, sampling)
    else:
        table = _not_rolled(sampling.trials)
    table["success"] = table["degree"] >= PLAIN_SUCCESS
    for column in list(table.columns):
        if column.endswith("degree"):
            table[column] = pd.Categorical.from_codes(
                table[column], pd.Index(DEGREES), ordered=True
            )
    return table.assign(seed=sampling.seed)


def _require_room(check: Check, trials: int) -> None:
    columns_for_each = 5 if check.contest.is_group else 2
    columns = 12 + columns_for_each * len(check.rollers)
    advice = "Use fewer trials, or ask odds."
    limits.require(trials * columns, limits.RAW_CELLS, "cells of raw trials", advice)


def _not_rolled(trials: int) -> pd.DataFrame:
    blank = pd.array([None] * trials, dtype="Int64")
    table = pd.DataFrame({"total": blank, "needed": blank, "margin": blank})
    return table.assign(degree=PLAIN_SUCCESS)


def _rolled(check: Check, difficulty: int | None, sampling: Sampling) -> pd.DataFrame:
    target = check.target(difficulty)

    def one_block(_: int, bits: Bits, count: int) -> pd.DataFrame:
        return _RawTrials(check, bits, count).table(target)

    job = Job(_question(check, difficulty), dice_in(check.contest), sampling.trials)
    with in_blocks(one_block, [job], sampling) as blocks:
        return pd.concat([table for _, table in blocks], ignore_index=True)


def _question(check: Check, difficulty: int | None) -> tuple[object, ...]:
    """All that tells one question from another.

    People join the rows of two, so each needs dice of its own.
    """
    everyone = (check.primary, *check.helpers, check.opponent)
    people = [repr(each.given) for each in everyone if each]
    return (
        check.situation.rules.name,
        check.situation.key,
        headline(check, difficulty),
        people,
        check.contest,
    )


class _RawTrials:
    """One block of trials. Whatever is rolled becomes a column."""

    def __init__(self, check: Check, bits: Bits, count: int) -> None:
        self.check = check
        self.bits = bits
        self.count = count
        self.helpers = [f"helper_{place}" for place in range(1, len(check.rollers))]
        self.roles = ["primary", *self.helpers]
        self.columns: dict[str, Rolled] = {}

    def table(self, target: int) -> pd.DataFrame:
        check = self.check
        totals = [
            self._roll_for(role, roller)
            for role, roller in zip(self.roles, check.rollers, strict=True)
        ]
        needed: Rolled = np.full(self.count, target)
        if check.opponent:
            needed = needed + self._roll_for("opponent", check.opponent)
        total: Rolled
        if isinstance(check.help, OneTotal):
            total = totals[0] + self._help(check.help, totals[1:])
            degree = self._degree("primary", total, needed)
        else:
            total, degree = self._deciding_roll(totals, needed)
        return pd.DataFrame(self.columns).assign(
            total=total, needed=needed, margin=total - needed, degree=degree
        )

    def _roll(self, dice: Dice) -> Rolled:
        return roll_dice(dice, self.bits, self.count)

    def _roll_for(self, role: str, roller: Roller) -> Rolled:
        """Roll all of someone's dice, and give their total."""
        parts = {
            f"{role}_base": roll_throw(roller.throws[0], self.bits, self.count),
            f"{role}_modifier": self._roll(roller.rolled_modifier),
        }
        if roller.bonuses:
            parts[f"{role}_bonus"] = self._roll(total_of(roller.bonuses))
        self.columns.update(parts)
        return sum(parts.values(), np.zeros(self.count, np.int64))

    def _degree(self, role: str, total: Rolled, needed: Rolled) -> Rolled:
        contest = self.check.contest
        kinds = natural_kinds(self.columns[f"{role}_base"], contest.naturals)
        return degrees_of(reaches(total, kinds, contest.slack), needed)

    def _help(self, mode: OneTotal, helpers_totals: list[Rolled]) -> Rolled:
        """What the primary's total gains. The mode may add columns of its own."""
        naturals = [self.columns[f"{role}_base"] for role in self.helpers]
        for name, values in mode.trials(naturals, helpers_totals, self._roll).items():
            self.columns[name] = np.broadcast_to(values, self.count)
        return self.columns.pop("help")

    def _deciding_roll(
        self, totals: list[Rolled], needed: Rolled
    ) -> tuple[Rolled, Rolled]:
        """A group's total and degree are those of whoever makes up the quorum."""
        degrees = []
        for role, total in zip(self.roles, totals, strict=True):
            degree = self._degree(role, total, needed)
            self.columns[f"{role}_total"] = total
            self.columns[f"{role}_degree"] = degree
            degrees.append(degree)
        worst_first = np.lexsort((totals, degrees), axis=0)  # by degree, then by total
        member = worst_first[-self.check.contest.quorum]
        trial = np.arange(self.count)
        return np.array(totals)[member, trial], np.array(degrees)[member, trial]
