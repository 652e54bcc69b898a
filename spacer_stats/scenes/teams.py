"""Who makes a step's roll, and what they need, given the values of a run.

States far outnumber checks, so runs are grouped by the few values that bear on it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from ..base.words import listed
from ..chance.metrics import ROUNDING
from ..checks.rollers import Roller, roller_for
from ..checks.situation import Capacity
from ..engines.program.expressions import ALWAYS, NEVER, Bound, reads_of
from ..engines.program.nodes import ATTEMPT, Option, Touched
from ..engines.runs import NOBODY, AnyRuns, Role, Runs, Source, Values
from .choices import Choice, StepQuestion
from .keywords import BEST
from .names import LEAD, Names
from .prospects import Prospect, TeamsToTry, all_teams, prospects_on, unlike_teams
from .retries import TriesSoFar
from .steps import Step
from .terms import REMEMBERED, Edge, Lead, Needs, Participant, Terms, on_a_retry
from .values import Who

# 1 if the lead has helpers at this attempt.
HELPED = Role("helped")
# The `Crew` that makes this attempt.
CREW = Role("crew")
# The topic of who leads and who helps.
TEAM = "team"
LIKELIEST = (
    "send the team likeliest to succeed (of equals, the smallest, then the first "
    "listed)"
)
MENUS_REMEMBERED = 2**10


@dataclass(frozen=True, kw_only=True)
class Crew(Choice):
    """A team as the players choose it."""

    lead: int
    helpers: tuple[int, ...]


def crew_of(members: Sequence[str], lead: int, helpers: tuple[int, ...] = ()) -> Crew:
    name = f"{members[lead]} alone"
    if helpers:
        name = f"{members[lead]} helped by {listed(members[who] for who in helpers)}"
    return Crew(name, f"send {members[lead]}", lead=lead, helpers=helpers)


class Team(NamedTuple):
    lead: int
    helpers: tuple[int, ...]
    prospect: Prospect
    needs: Needs


class Bearing(NamedTuple):
    """Those who may lead some runs, and all the numbers that bear on the roll there."""

    leads: tuple[int, ...]
    numbers: tuple[int, ...]


class Circumstances(NamedTuple):
    """What the numbers mean."""

    needs: Mapping[int, Needs]  # of each lead who is able
    standing: Sequence[int]  # of the helpers
    known: Mapping[Source, int]


class Teams(StepQuestion):
    """It casts the CREW, its LEAD, whether they are HELPED, and their ATTEMPT.

    With NOBODY as `lead`, the lead is still to be picked from those who are `able`.
    """

    casts = frozenset([CREW, LEAD, HELPED, ATTEMPT])
    usually = LIKELIEST

    def __init__(
        self,
        step: Step,
        terms: Terms,
        names: Names,
        retries: TriesSoFar,
        lead: Who,
        able: Mapping[int, Bound] = {},
    ) -> None:
        self.terms = terms
        self.names = names
        self.retries = retries
        candidates = [lead] if isinstance(lead, int) and lead != NOBODY else step.leads
        self._able = {who: able.get(who, ALWAYS) for who in candidates}
        self._leads = {who: Lead(terms, names.speaker(who)) for who in candidates}
        self._helpers = {who: Participant(terms, names, who) for who in step.helpers}
        self._sources = cache(self._sources_for)
        self._crew = cache(self._crew_of)
        self._habit = lru_cache(REMEMBERED)(self._habit_for)
        self._options = lru_cache(MENUS_REMEMBERED)(self._options_for)
        self._prospects = prospects_on(terms)
        picks_anyone = lead == NOBODY or step.picks_helpers
        self.is_a_choice = picks_anyone and len(names.party) > 1
        super().__init__(step, TEAM, lead, self._all_that_it_reads())
        # With "best", a lead is settled only once they have tried.
        if step.who == BEST:
            self.doing = "tries again"

    def habit(self, runs: AnyRuns) -> Iterator[tuple[Option, AnyRuns]]:
        for bearing, group in self._alike(runs):
            yield self._habit(bearing), group

    def options(self, runs: AnyRuns) -> Iterator[tuple[tuple[Option, ...], AnyRuns]]:
        for bearing, group in self._alike(runs):
            yield self._options(bearing), group

    # Grouping the runs.

    def _alike(self, runs: AnyRuns) -> Iterator[tuple[Bearing, AnyRuns]]:
        for settled in runs.by_roles():
            leads = tuple(self._leads)
            if isinstance(self.lead, Role):
                leads = (settled[self.lead],)
            for numbers, group in settled.by(self._numbers(leads, settled)):
                yield Bearing(leads, numbers), group

    def _numbers(self, leads: tuple[int, ...], runs: Runs) -> list[Values]:
        """In the order that `_circumstances` reads them."""
        numbers = [
            self.retries.harder_by.value(runs),
            self.retries.raised_by.value(runs),
        ]
        for who in leads:
            is_able = self._able[who].value(runs)
            difficulty = self._leads[who].difficulty or NEVER
            numbers.append(is_able)
            for formula in [difficulty, *self._leads[who].edge]:
                numbers.append(formula.value(runs, matters=is_able))
        numbers += [self.names.out(who).value(runs) for who in self._helpers]
        numbers += [runs[source] for source in self._sources(leads)]
        return numbers

    def _circumstances(self, bearing: Bearing) -> Circumstances:
        numbers = iter(bearing.numbers)
        harder_by = next(numbers)
        raised_by = next(numbers)
        needs = {}
        for who in bearing.leads:
            is_able = next(numbers)
            number = next(numbers)
            edge = Edge(advantage=next(numbers), disadvantage=next(numbers))
            if is_able:
                difficulty = number if self.terms.difficulty else None
                needs[who] = Needs(difficulty, harder_by, raised_by, edge)
        standing = [who for who in self._helpers if not next(numbers)]
        known = dict(zip(self._sources(bearing.leads), numbers, strict=True))
        return Circumstances(needs, standing, known)

    def _sources_for(self, leads: tuple[int, ...]) -> list[Source]:
        sources = []
        for who in leads:
            sources += self._leads[who].sources
            sources += self._leads[who].bonus.sources
        for helper in self._helpers.values():
            sources += helper.sources
        return list(dict.fromkeys(sources))

    def _all_that_it_reads(self) -> Touched:
        formulas = [self.retries.harder_by, self.retries.raised_by]
        formulas += self._able.values()
        for lead in self._leads.values():
            formulas += [lead.difficulty or NEVER, *lead.edge]
        formulas += map(self.names.out, self._helpers)
        formulas += map(Bound, self._sources(tuple(self._leads)))
        return reads_of(formulas)

    # The teams in one group.

    def _habit_for(self, bearing: Bearing) -> Option:
        return self._option(_likeliest(self._teams(bearing, unlike_teams)))

    def _options_for(self, bearing: Bearing) -> tuple[Option, ...]:
        teams = self._teams(bearing, all_teams)
        habit = _likeliest(teams)
        # Only "best" helpers are a choice. Under a cap, others are picked by habit.
        if not self.step.picks_helpers:
            teams = _likeliest_of_each_lead(teams)
        others = [team for team in teams if team is not habit]
        return tuple(map(self._option, [habit, *others]))

    def _option(self, team: Team) -> Option:
        crew = self._crew(team.lead, team.helpers)
        casts = {
            CREW: crew,
            LEAD: team.lead,
            HELPED: int(bool(team.helpers)),
            ATTEMPT: on_a_retry(team.prospect.first_try, team.needs),
        }
        return Option(crew, casts=tuple(casts.items()))

    def _crew_of(self, lead: int, helpers: tuple[int, ...]) -> Crew:
        crew = crew_of(self.names.members, lead, helpers)
        return replace(crew, advice=self._advice(crew))

    def _advice(self, crew: Crew) -> str:
        """It names the helpers only where they are the players' to pick."""
        if not self.step.helpers:
            return crew.advice
        if not self.step.picks_helpers:
            return f"{crew.advice}, with the usual helpers"
        helpers = [self.names.members[who] for who in crew.helpers]
        if self.lead != NOBODY:
            return f"let only {listed(helpers)} help" if helpers else "let nobody help"
        advice = f"{crew.advice}, with {listed(helpers or ['nobody'])} helping"
        # The helpers of a retry are a choice of their own.
        return f"{advice} on the first try" if self.step.repeats else advice

    def _teams(self, bearing: Bearing, teams_to_try: TeamsToTry) -> list[Team]:
        """Fewer helpers come first, then the earlier lead, then the earlier helpers."""
        now = self._circumstances(bearing)
        helpers = self._able_helpers(now)
        teams: list[Team] = []
        for lead in now.needs:
            teams += self._teams_of(lead, helpers, now, teams_to_try)
        teams.sort(key=lambda team: (len(team.helpers), team.lead, team.helpers))
        return teams

    def _able_helpers(self, now: Circumstances) -> dict[int, Roller]:
        situation = self.terms.situation
        check = situation.usual_helper_check
        helpers = {}
        for who in now.standing:
            sheet = self._helpers[who].sheet(now.known)
            if not situation.why_not(Capacity.HELP, sheet):
                helpers[who] = roller_for(sheet, check, situation.rules)
        return helpers

    def _teams_of(
        self,
        lead: int,
        helpers: Mapping[int, Roller],
        now: Circumstances,
        teams_to_try: TeamsToTry,
    ) -> Iterator[Team]:
        sheet = self._leads[lead].sheet(now.known)
        bonus = self._leads[lead].bonus_dice(now.known)
        others = {who: each for who, each in helpers.items() if who != lead}
        if self.terms.situation.why_not(Capacity.BE_HELPED, sheet):
            others = {}
        sizes = self.step.team_sizes(len(others))
        needs = now.needs[lead]
        teams = self._prospects.of(sheet, bonus, needs, others, sizes, teams_to_try)
        for team, prospect in teams:
            yield Team(lead, team, prospect, needs)


def _likeliest(teams: list[Team]) -> Team:
    """The first of those with the highest chance of success."""
    # A lone team needs no exact work.
    if len(teams) == 1:
        return teams[0]
    chances = [team.prospect.chance(team.needs) for team in teams]
    good_enough = max(chances) - ROUNDING
    are_good_enough = [chance >= good_enough for chance in chances]
    return teams[are_good_enough.index(True)]


def _likeliest_of_each_lead(teams: list[Team]) -> list[Team]:
    likeliest = []
    for lead in sorted({team.lead for team in teams}):
        theirs = [team for team in teams if team.lead == lead]
        likeliest.append(_likeliest(theirs))
    return likeliest
