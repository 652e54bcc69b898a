"""Every assistance combination, and the best one that a party can field."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, combinations_with_replacement
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .. import inputs, limits
from ..checks.check import Check
from ..checks.members import Member, Participant
from ..checks.plain import gather, spread
from ..checks.scene import Options, Scene
from ..degrees import CHANCES, COLUMNS
from ..engines import exact
from ..engines.blocks import run_of
from ..errors import NotAllowedError
from ..progress import tracked
from ..questions.play_out import MAX_ATTEMPTS
from ..rules import Character, RulesLike
from . import measure
from .grid import Case, require_rows
from .sweeps import Columns, about_primary, column, figure_columns, run_columns, used_columns
from .typical import usual_difficulties

GOOD_CHANCES = ("success", "critical_success", "succeeded")


def all_teams(
    action: str,
    *,
    max_helpers: int = 4,
    score: Any = None,
    difficulty: Any = None,
    opponent: Participant | None = None,
    rules: RulesLike = None,
    trials: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Every primary with every mix of up to `max_helpers`, counted by distinct dice.

    Each die is shown as the lowest score that rolls it.
    """
    scene, run = Scene(action, rules, options), run_of(trials, seed)
    most, scores = (
        inputs.whole(max_helpers, "max_helpers", 0, limits.HELPERS),
        scene.rules.distinct_scores[::-1],
    )
    primaries = [scene.primary(who) for who in inputs.axis(scores[::-1] if score is None else score, "score")]
    rival = scene.opponent(opponent)
    if difficulty is None and not rival and scene.action.difficulty is None:
        difficulty = usual_difficulties(scene.rules)
    difficulties = [scene.difficulty(each, bool(rival)) for each in inputs.axis(difficulty, "difficulty")]
    count = len(primaries) * math.comb(len(scores) + most, most)
    limits.require(count, limits.TEAMS, "teams", "Lower max_helpers, or give one score.")
    require_rows(count * len(difficulties))
    crews = [crew for size in range(most + 1) for crew in combinations_with_replacement(scores, size)]
    teams = [scene.helpers(crew) for crew in crews]
    is_summed = most and scene.rules.assistance and scene.rules.assistance.mode == "sum"
    if run or not is_summed or scene.action.no_roll_when:
        cases = [Case(Check(scene, each, team, rival), difficulties) for each in primaries for team in teams]
        figures = figure_columns(cases, run)
    else:
        figures = _summed_teams(scene, primaries, teams, rival, difficulties)

    def repeated(values: list[Any], times: int) -> Any:
        # As categories, half a million texts take no time or room.
        return (pd.Categorical(values) if isinstance(values[0], str) else column(values)).repeat(times)

    each_primary = len(crews) * len(difficulties)
    about = used_columns([about_primary(scene, each, rival) for each in primaries])
    names = [", ".join(map(str, crew)) or "none" for crew in crews]
    scenarios = {
        "score": repeated(about.pop("score"), each_primary),
        "helper_count": repeated([len(crew) for crew in crews] * len(primaries), len(difficulties)),
        "helpers": repeated(names * len(primaries), len(difficulties)),
        "difficulty": column(difficulties)[np.tile(np.arange(len(difficulties)), count)],
    }
    rest = {name: repeated(values, each_primary) for name, values in about.items()}
    return pd.DataFrame(scenarios | figures | rest | run_columns(run), copy=False)


def _summed_teams(
    scene: Scene,
    primaries: list[Member],
    teams: list[tuple[Member, ...]],
    opponent: Member | None,
    difficulties: list[int | None],
) -> Columns:
    """The chances of every primary with every team. The first team is nobody."""
    # The largest teams are held to the limits of any other check.
    most = len(teams[-1])
    largest = [Check(scene, primaries[0], team * most, opponent) for team in teams if len(team) == 1]
    widest = max(spread(check.contest.rolls[0].pool) for check in largest)
    cells = widest * max(len(teams), len(CHANCES) * len(primaries) * len(difficulties))
    limits.require(
        cells, limits.RAW_CELLS // 4, "totals to add", "Lower max_helpers, or give fewer difficulties."
    )
    rolls = {check.helpers[0]: check.throws_of(check.helpers[0]) for check in largest}
    pools = [gather([throw for helper in team for throw in rolls[helper]]) for team in teams]
    step = largest[0].raised_by // most
    crews = [(pool, flat - step * len(team)) for (pool, flat), team in zip(pools, teams, strict=True)]
    leads = [Check(scene, primary, (), opponent, assisted=True) for primary in primaries]
    needs = [(lead.contest, np.array([lead.attempt(each).needed for each in difficulties])) for lead in leads]
    columns = [COLUMNS.index(name) for name in CHANCES]
    chances = exact.with_each_crew(needs, crews, columns)
    alone = measure.chances(
        [Case(Check(scene, primary, (), opponent), difficulties) for primary in primaries]
    )
    chances[:, :, 0] = np.moveaxis(alone[..., columns], -1, 0)
    return dict(zip(CHANCES, chances.reshape(len(CHANCES), -1), strict=True))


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
    seed: int | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Every subset of the party as helpers, best first. With `primary=None`, everyone is tried as the lead.

    `by` is any chance or played-out figure: "fell" puts the least chance to fall first. Between equals
    the smaller team wins. `cannot_help` names whoever was left out, and why.
    """
    scene, run = Scene(action, rules, options), run_of(trials, seed)
    members = inputs.several(party, "party", limits.HELPERS)
    measures = [*CHANCES, "succeeded", "unresolved", "attempts", "frames", *scene.action.effect_names]
    by = inputs.named(by, measures, f"measure for {scene.title}:")
    rival = scene.opponent(opponent)
    difficulties = [scene.difficulty(difficulty, bool(rival))]
    most = len(members) if max_helpers is None else inputs.whole(max_helpers, "max_helpers", 0)
    reasons: list[str] = []
    line_ups = _line_ups(scene, primary, members, reasons)
    count = sum(
        math.comb(len(able), size) for _, able in line_ups for size in range(min(most, len(able)) + 1)
    )
    limits.require(count, limits.TEAMS, "teams", "Give a smaller party, one primary, or max_helpers.")
    teams = (
        (lead, team)
        for lead, able in line_ups
        for size in range(min(most, len(able)) + 1)
        for team in combinations(able, size)
    )
    cases = [
        Case(Check(scene, lead, team, rival), difficulties)
        for lead, team in tracked(teams, "Forming teams", count)
    ]
    checks = [case.check for case in cases]
    about = {lead: about_primary(scene, lead, rival) for lead, _ in line_ups}
    table = pd.DataFrame(
        {
            "primary": [check.primary.given for check in checks],
            "helpers": [tuple(helper.given for helper in check.helpers) for check in checks],
            "helper_count": [len(check.helpers) for check in checks],
        }
        | figure_columns(cases, run, None if by in CHANCES else MAX_ATTEMPTS)
        | {"cannot_help": " ".join(dict.fromkeys(reasons)), "ranked_by": by, "difficulty": difficulties[0]}
        | used_columns([about[check.primary] for check in checks])
        | run_columns(run)
    )
    kind = scene.rules.effects.get(by)
    sign = -1 if by in GOOD_CHANCES or (kind and kind.good) else 1
    order = np.lexsort((table["helper_count"], -table["success"].round(12), sign * table[by].round(12)))
    return table.take(order).reset_index(drop=True)


def _line_ups(
    scene: Scene, primary: Participant | None, members: Sequence[Any], reasons: list[str]
) -> list[tuple[Member, list[Member]]]:
    """Each lead, and who could help them. Every refusal is added to `reasons`."""

    def allowed(resolve: Any, who: object) -> Any:
        try:
            return resolve(who)
        except NotAllowedError as error:
            reasons.append(str(error))
            return None

    if primary is None:
        leads = [(allowed(scene.primary, who), place) for place, who in enumerate(members)]
    else:
        in_party = isinstance(primary, Character) and primary in members
        leads = [(scene.primary(primary), list(members).index(primary) if in_party else -1)]
    line_ups = []
    for lead, own_place in leads:
        if lead:
            others = [who for place, who in enumerate(members) if place != own_place]
            able = [team[0] for who in others if (team := allowed(scene.helpers, [who]))]
            line_ups.append((lead, able if able and allowed(scene.willing, lead) else []))
    if not line_ups:
        raise NotAllowedError(f"Nobody in the party can try {scene.title}. {' '.join(reasons)}".strip())
    return line_ups
