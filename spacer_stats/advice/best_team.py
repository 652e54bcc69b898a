"""The best team that a party can field."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..base import inputs, limits
from ..base.errors import NotAllowedError
from ..base.progress import tracked
from ..chance.metrics import CHANCES, PLAYED, Metric
from ..checks.check import Check
from ..checks.consequences import effect_metrics
from ..checks.options import Options
from ..checks.rollers import Participant, Roller
from ..checks.situation import Capacity, Situation
from ..engines.sampling import Sampling
from ..questions.table import table_of, titled
from ..rules import Character, RulesLike
from ..rules.characters import identity, require_different_people
from ..sweeps.columns import about_primary, used_columns
from ..sweeps.grid import Lineup
from ..sweeps.measure import measure


def best_team(
    action: str,
    primary: Participant | None,
    party: Iterable[Participant],
    *,
    difficulty: int | str | None = None,
    opponent: Participant | None = None,
    by: str = "success",
    max_helpers: int | None = None,
    rules: RulesLike = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Who should help? It tries every team that the party can field.

    Args:
        action: An action, a check or a statistic, such as "lift".
        primary: Who leads: a score or a `Character`. With None, it tries each member.
        party: A score or a `Character` for everyone who might help.
        difficulty: A number or a name, unless the action has its own.
        opponent: A score or a `Character` to roll against, in place of a difficulty.
        by: The chance or played-out figure to rank by. For a bad thing, such as
            "fell", the least comes first.
        max_helpers: The most helpers in a team. By default, all that the rules allow.
        rules: A rule set: its name, its file, or one from `load_rules`.
        trials: Roll each check this many times, in place of working it out.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        A table with a row for each `primary` and each subset of the party as
        `helpers`, best first. Between equals the smaller team wins. It has `success`,
        `failure` and both criticals for the first try and, if `by` is played out, the
        played-out figures too. `cannot_help` names whoever was left out, and why.

        It is exact unless you give `trials` or `precision`. `plots.ranking(table)`
        draws it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.best_team("strength", 16, [14, 12, 8], difficulty=20)
        >>> table[["helpers", "success"]].head(2).round(2)
               helpers  success
        0     (14, 12)     0.59
        1  (14, 12, 8)     0.52
    """
    situation = Situation(action, rules, Options.of(options))
    sampling = Sampling.asked(trials, precision, seed, threads)
    members = _members(party, primary, opponent)
    effects = effect_metrics(situation.rules, situation.action)
    metrics = {each.name: each for each in (*CHANCES, *PLAYED, *effects)}
    ranking = metrics[inputs.named(by, metrics, f"measure for {situation.title}:")]
    rival = situation.opponent(opponent)
    difficulties = [situation.difficulty(difficulty, bool(rival))]
    most = len(members)
    if max_helpers is not None:
        most = inputs.whole(max_helpers, "max_helpers", 0)
    if situation.most_helpers:
        most = min(most, situation.most_helpers)

    roster = _Roster(situation, members, most)
    leads = roster.leads(primary)
    count = sum(team_count(len(lead.able_helpers), most) for lead in leads)
    advice = "Give a smaller party, one primary, or max_helpers."
    limits.require(count, limits.TEAMS, "teams", advice)
    with tracked(_teams(leads, most), "Forming teams", count) as teams:
        checks = [Check.of(situation, lead, team, rival) for lead, team in teams]

    lineups = [Lineup(check, difficulties) for check in checks]
    measured = list(metrics.values() if ranking.is_played else CHANCES)
    people = {
        "primary": [check.primary.given for check in checks],
        "helpers": [tuple(each.given for each in check.helpers) for check in checks],
        "helper_count": [len(check.helpers) for check in checks],
    }
    notes = {
        "cannot_help": " ".join(dict.fromkeys(roster.refusals)),
        "ranked_by": ranking.name,
        "difficulty": difficulties[0],
    }
    about = {
        each.roller: about_primary(situation, each.roller, rival) for each in leads
    }
    table = table_of(
        titled(measured, [situation.rules]),
        people,
        measure(lineups, measured, sampling),
        notes,
        used_columns([about[check.primary] for check in checks]),
        sampling=sampling,
    )
    return _ranked(table, ranking)


def team_count(able: int, most: int) -> int:
    """How many teams of up to `most` helpers so many people can form."""
    return sum(math.comb(able, size) for size in range(min(most, able) + 1))


def _members(
    party: Iterable[Participant],
    primary: Participant | None,
    opponent: Participant | None,
) -> list[Participant]:
    """The party, less the opponent if they are one of it."""
    members = inputs.several(party, "party", limits.HELPERS)
    characters = (who for who in members if isinstance(who, Character))
    require_different_people(who.in_party() for who in characters)
    require_different_people([primary, opponent])
    if not identity(opponent):
        return members
    return [who for who in members if identity(who) != identity(opponent)]


def _ranked(table: pd.DataFrame, ranking: Metric) -> pd.DataFrame:
    figure = table[ranking.name].round(12)
    badness = -figure if ranking.more_is_better else figure
    # lexsort goes by its last key first.
    order = np.lexsort((table["helper_count"], -table["success"].round(12), badness))
    return table.take(order).reset_index(drop=True)


class _Lead(NamedTuple):
    roller: Roller
    able_helpers: list[Roller]


def _teams(
    leads: list[_Lead], most: int
) -> Iterator[tuple[Roller, tuple[Roller, ...]]]:
    for roller, able in leads:
        for size in range(min(most, len(able)) + 1):
            for team in combinations(able, size):
                yield roller, team


class _Roster:
    """Who may lead, and who may help them. `refusals` gathers why others may not."""

    def __init__(
        self, situation: Situation, members: list[Participant], most_helpers: int
    ) -> None:
        self.situation = situation
        self.members = members
        self.most_helpers = most_helpers
        self.refusals: list[str] = []

    def leads(self, primary: Participant | None) -> list[_Lead]:
        if primary is not None:
            roller = self.situation.primary(primary)
            return [_Lead(roller, self._helpers(roller, self._place_of(primary)))]
        able = {}
        for place, who in enumerate(self.members):
            try:
                able[place] = self.situation.primary(who)
            except NotAllowedError as error:
                self.refusals.append(str(error))
        if not able:
            nobody = f"Nobody in the party can try {self.situation.title}."
            raise NotAllowedError(" ".join([nobody, *self.refusals]))
        return [_Lead(each, self._helpers(each, place)) for place, each in able.items()]

    def _place_of(self, primary: Participant) -> int | None:
        """In the party. A bare score is nobody in particular, so it has none."""
        people = [identity(who) or who for who in self.members]
        person = identity(primary) or primary
        if isinstance(primary, Character) and person in people:
            return people.index(person)
        return None

    def _helpers(self, lead: Roller, own_place: int | None) -> list[Roller]:
        if not self.most_helpers:
            return []
        able: list[Roller] = []
        for place, who in enumerate(self.members):
            if place == own_place:
                continue
            try:
                able += self.situation.helpers([who])
            except NotAllowedError as error:
                self.refusals.append(str(error))
        if not able:
            return []
        if refusal := self.situation.why_not(Capacity.BE_HELPED, lead.sheet):
            self.refusals.append(refusal)
            return []
        return able
