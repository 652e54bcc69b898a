"""A grid's teams under rules that may not allow them: those helpers stay out.

A cap on helpers is one answer to a target on crowds, so it must be judged, as the
table would play it.
"""

from collections.abc import Iterator
from copy import copy
from itertools import cycle, product

from ..base.errors import NotAllowedError
from ..checks.check import Check
from ..checks.rollers import Roller, roller_for, sheet_of
from ..checks.situation import Capacity, Situation
from ..rules import Rules
from ..sweeps.grid import Grid, Helpers, Lineup
from ..sweeps.scenarios import Scenario, scenario_of

STAY_OUT = "helpers whom the rules do not allow stay out"


def allowed_lineups(grid: Grid, rules: Rules) -> list[Lineup]:
    """Each `team` is still the one that was asked for."""
    try:
        return list(grid.lineups(rules))
    except NotAllowedError:
        return list(_with_fewer_helpers(grid, rules))


def helpers_asked(lineup: Lineup) -> int:
    return lineup.team.size if lineup.team else 0


def is_short_handed(lineup: Lineup) -> bool:
    return len(lineup.check.helpers) < helpers_asked(lineup)


def as_asked(lineup: Lineup, difficulty: object, max_attempts: int | None) -> Scenario:
    """A key for the question, which stays the same whoever has to stay out."""
    scenario = scenario_of(lineup._replace(team=None), difficulty, max_attempts)
    return scenario._replace(
        helper_count=str(helpers_asked(lineup)), helper_score=repr(lineup.team)
    )


def _with_fewer_helpers(grid: Grid, rules: Rules) -> Iterator[Lineup]:
    unhelped = copy(grid)
    unhelped.teams = [Helpers(size=0)]
    for alone, team in product(unhelped.lineups(rules), grid.teams):
        situation = alone.check.situation
        primary = alone.check.primary
        if team.members is not None:
            members = team.members
        elif team.score is not None:
            members = (team.score,) * team.size
        elif team.size and grid.skips_weak and _is_too_weak(primary, situation):
            continue  # as the grid itself does
        else:
            members = (primary.score,) * team.size
        helpers = _allowed_helpers(members, situation)
        check = Check.of(situation, primary, helpers, alone.check.opponent)
        yield alone._replace(check=check, team=team)


def _is_too_weak(primary: Roller, situation: Situation) -> bool:
    """Whether some scores may help, but not this one."""
    rules = situation.rules
    able = rules.helper_scores(situation.key, rules.scores)
    return bool(able) and primary.score not in able


def _allowed_helpers(members: tuple[object, ...], situation: Situation) -> list[Roller]:
    """Under a cap, the first that are listed."""
    helpers = []
    for who, check in zip(members, cycle(situation.helper_checks)):
        sheet = sheet_of(who, "helper", situation.rules)
        if not situation.why_not(Capacity.HELP, sheet, check):
            helpers.append(roller_for(sheet, check, situation.rules))
    return helpers[: situation.most_helpers]
