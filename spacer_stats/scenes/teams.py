"""Who makes a step's roll and what they need, given the values of a run."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb
from typing import NamedTuple

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import blaming
from ..chance.degrees import PLAIN_SUCCESS
from ..chance.dice import NO_DICE
from ..chance.metrics import ROUNDING
from ..checks.check import Check
from ..checks.options import Options
from ..checks.rollers import Roller, Sheet, roller_for
from ..checks.situation import Role, Situation
from ..engines import exact
from ..engines.contests import Attempt
from ..engines.runs import NOBODY, Column, Runs, Values
from ..rules import Character, Rules
from .expressions import Bound, as_dice
from .names import SIZE, Names
from .schema import ALL, BEST, StepTable

# What a retry has added to the total needed, and to the difficulty.
HARDER_BY, RAISED_BY = "#harder by", "#raised by"
# With each character: whether they may lead, their difficulty, and whether they are out.
ABLE, DIFFICULTY, OUT = "#able", "#difficulty", "#out"
REMEMBERED = 2**15


class Crew(NamedTuple):
    """A team as the players choose it."""

    lead: int
    helpers: tuple[int, ...] = ()


class Team(NamedTuple):
    lead: int
    helpers: tuple[int, ...]
    attempt: Attempt
    difficulty: int | None

    @property
    def crew(self) -> Crew:
        return Crew(self.lead, self.helpers)


class Teams:
    """States far outnumber checks, so runs are grouped by the few values that bear on the roll.

    With no `action`, the lead rolls `check` alone, as for a save, or else the bare base die.
    """

    def __init__(
        self,
        table: StepTable,
        key: str,
        rules: Rules,
        names: Names,
        leads: Sequence[int],
        check: str | None = None,
    ) -> None:
        self.table, self.key, self.rules, self.names, self.check = table, key, rules, names, check
        self._team = lru_cache(REMEMBERED)(self._team)  # type: ignore[method-assign]
        self._situation = lru_cache(REMEMBERED)(self._situation)  # type: ignore[method-assign]
        with blaming(key):
            self.situation = situation = self._situation(NO_DICE)
            given = table.opponent
            self.opponent = situation.opponent(
                Character("The opponent", **given) if isinstance(given, dict) else given
            )
            own = situation.difficulty(None if table.difficulty is None else 0, bool(self.opponent))
            if own is None and not self.opponent and not situation.action.no_roll_when:
                raise SpacerError(f"{situation.title} needs a difficulty, such as 15, or an opponent.")
        text = table.difficulty if own is None or table.difficulty is not None else str(own)
        self.difficulties = {lead: self._difficulty(text, lead) for lead in leads if text is not None}
        self.bonuses = {lead: names.bound(table.bonus or "0", f"{key}.bonus", lead, True) for lead in leads}
        with blaming(f"{key}.helpers"):
            self.helpers = self._named_helpers(len(leads))
        self.outs = {who: names.out(who) for who in self.helpers}
        rolled = (
            [check] if check else [situation.action.check, situation.usual_helper_check] * bool(table.action)
        )
        self.bearing = [*(part for name in rolled for part in rules.parts_of(name)), SIZE, *rules.conditions]
        rolling = zip(rolled, (leads, self.helpers if situation.most_helpers else ()), strict=False)
        self.rolled = {
            Column(part, who) for name, each in rolling for part in rules.parts_of(name) for who in each
        }
        self.sheets = {who: self._columns_of(who) for who in dict.fromkeys([*leads, *self.helpers])}

    @property
    def fixed_difficulty(self) -> int | None:
        """The difficulty, if it is a number or a name for one, and no formula."""
        text = self.table.difficulty or "0"
        is_fixed = inputs.looks_like_number(text) or inputs.plain_name(text) in self._named_difficulties
        return next((int(each.value({})) for each in self.difficulties.values() if is_fixed), None)

    @property
    def _named_difficulties(self) -> dict[str, int]:
        return {inputs.plain_name(name): value for name, value in self.rules.difficulties.items()}

    def _difficulty(self, text: str, lead: int) -> Bound:
        known = self._named_difficulties
        text = str(known.get(inputs.plain_name(text), text))
        return self.names.bound(text, f"{self.key}.difficulty", lead, known=known)

    def _named_helpers(self, leads: int) -> list[int]:
        members, given = [each.name for each in self.names.party], self.table.helpers
        chosen = [
            inputs.named(each, [*members, *[ALL, BEST] * (len(given) == 1)], "helper") for each in given
        ]
        if len(set(chosen)) < len(chosen):
            raise SpacerError("somebody is named twice.")
        self.picks_helpers = chosen == [BEST]
        helpers = [who for who, name in enumerate(members) if name in chosen or chosen in ([ALL], [BEST])]
        others = len(helpers) - (len(helpers) == len(members))
        teams = sum(comb(max(others, 0), size) for size in self._sizes(others))
        limits.require(
            teams * leads, limits.SCENE_TEAMS, "teams to choose from", "Name the lead or the helpers."
        )
        return helpers

    def _sizes(self, able: int) -> range:
        most = max(min(able, self.situation.most_helpers), 0)
        return range(0 if self.picks_helpers else most, most + 1)

    def _columns_of(self, who: int) -> list[Column]:
        columns = (Column(name, who) for name in self.bearing if Column(name, who) in self.names.start)
        return [each for each in map(self.names.value_of, columns) if isinstance(each, Column)]

    def _situation(self, bonus: object) -> Situation:
        keys = ("advantage", "disadvantage", "statistic", "opponent_statistic")
        options = Options.of({"bonus": bonus} | {key: getattr(self.table, key) for key in keys})
        return Situation(self.table.action or next(iter(self.rules.statistics)), self.rules, options)

    def barred_at_first(self) -> list[str]:
        """Why any of the helpers may not help, as they are when the scene starts."""
        able = [who for who, out in self.outs.items() if not out.value(self.names.start)]
        reasons = (self.situation.why_not(Role.HELP, self._sheet(who, {})) for who in able)
        return list(filter(None, reasons))

    def among(
        self,
        able: Mapping[int, Values],
        runs: Runs,
        change: Mapping[str, Values] = {},
        wish: Crew | None = None,
    ) -> Iterator[tuple[Team, Runs]]:
        """Each team that rolls, and its runs. `able` says who may lead, and `change` what retries added."""
        for columns, key, group in self.alike(able, runs, change):
            yield self._team(columns, key, wish), group

    def alike(
        self, able: Mapping[int, Values], runs: Runs, change: Mapping[str, Values]
    ) -> Iterator[tuple[tuple[Column, ...], tuple[int, ...], Runs]]:
        """What bears on the roll, each combination of its values, and the runs that have it."""
        values = {Column(name): each for name, each in change.items()}
        for lead, may in able.items():
            values[Column(ABLE, lead)] = may
            if lead in self.difficulties:
                values[Column(DIFFICULTY, lead)] = self.difficulties[lead].value(runs, may)
            values |= {column: runs[column] for column in self.bonuses[lead].columns}
        values |= {Column(OUT, who): out.value(runs) for who, out in self.outs.items()}
        values |= {column: runs[column] for who in (*able, *self.helpers) for column in self.sheets[who]}
        for key, group in runs.by(list(values.values())):
            yield tuple(values), key, group

    def _team(self, columns: tuple[Column, ...], key: tuple[int, ...], wish: Crew | None) -> Team:
        teams = self._every_team(columns, key)
        return next(team for team in teams if team.crew == wish) if wish else _likeliest(teams)

    def open_to_choice(self, columns: tuple[Column, ...], key: tuple[int, ...]) -> list[Team]:
        """The habit first. Only "best" helpers are a choice: under a cap, others are picked by habit."""
        teams = self._every_team(columns, key)
        habit = _likeliest(teams)
        if not self.picks_helpers:
            leads = sorted({team.lead for team in teams})
            teams = [_likeliest([team for team in teams if team.lead == lead]) for lead in leads]
        return [habit, *(team for team in teams if team is not habit)]

    def _every_team(self, columns: tuple[Column, ...], key: tuple[int, ...]) -> list[Team]:
        values = dict(zip(columns, key, strict=True))
        leads = [who for name, who in columns if name == ABLE and values[Column(ABLE, who)]]
        situation, check = self.situation, self.situation.usual_helper_check
        sheets = {who: self._sheet(who, values) for who in self.helpers if not values[Column(OUT, who)]}
        helpers = {
            who: roller_for(sheet, check, situation.rules)
            for who, sheet in sheets.items()
            if not situation.why_not(Role.HELP, sheet)
        }
        teams = [team for lead in leads for team in self._teams_of(lead, helpers, values)]
        return sorted(teams, key=lambda team: (len(team.helpers), team.lead, team.helpers))

    def _teams_of(self, lead: int, helpers: dict[int, Roller], values: dict[Column, int]) -> Iterator[Team]:
        sheet, bonus = self._sheet(lead, values), self.bonuses[lead]
        with blaming(bonus.where):
            situation = self._situation(as_dice(bonus.expression, values))
        rolled = self.check or (self.table.action and situation.action.check)
        if rolled:
            primary = roller_for(sheet, rolled, situation.rules, situation.pick)
        else:
            primary = Roller(sheet, "", 0, self.rules.base_die, ())
        others = [] if situation.why_not(Role.BE_HELPED, sheet) else [who for who in helpers if who != lead]
        difficulty = values.get(Column(DIFFICULTY, lead))
        harder_by, raised_by = (values.get(Column(name), 0) for name in (HARDER_BY, RAISED_BY))
        for team in (team for size in self._sizes(len(others)) for team in combinations(others, size)):
            with blaming(self.key):
                first = Check.of(situation, primary, [helpers[who] for who in team], self.opponent).attempt(
                    difficulty
                )
            trivial_below = first.difficulty + raised_by if rolled and first.difficulty is not None else None
            yield Team(
                lead,
                team,
                first._replace(needed=first.needed + harder_by, difficulty=trivial_below),
                difficulty,
            )

    def _sheet(self, who: int, values: Mapping[Column, int]) -> Sheet:
        rules, start = self.rules, self.names.start
        if who == NOBODY:
            return Sheet(None, "", {}, 0, frozenset())

        def now(name: str) -> int:
            return values.get(Column(name, who), start[Column(name, who)])

        # Only those who are not out come here, so a score that began too low and is not rolled has risen.
        numbers = {name: max(now(name), rules.scores[0]) for name in rules.statistics}
        numbers |= {name: now(name) for name in rules.skills}
        character = self.names.party[who]
        return Sheet(character, character.name, numbers, now(SIZE), frozenset(filter(now, rules.conditions)))


def _likeliest(teams: list[Team]) -> Team:
    """The first of those with the highest chance of success. A lone team needs no exact work."""
    if len(teams) == 1:
        return teams[0]
    chances = [sum(exact.degrees(team.attempt)[PLAIN_SUCCESS:]) for team in teams]
    good_enough = max(chances) - ROUNDING
    return next(team for team, chance in zip(teams, chances, strict=True) if chance >= good_enough)
