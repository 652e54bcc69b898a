"""Is help worth it?"""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .. import inputs, limits
from ..checks.check import Check
from ..checks.members import Participant
from ..checks.scene import Options, Scene, listed_helpers
from ..degrees import CHANCES
from ..errors import SpacerError
from ..rules import Rules, RulesLike, load_rules
from .columns import about_primary, roll_words, used_columns
from .measure import ROUNDING, successes, telling_difficulties
from .sweeps import sweep
from .typical import difficulty_range


def help_value(
    action: str,
    who: Participant,
    *,
    helper_score: Any = None,
    difficulty: Any = None,
    helper_count: int = 1,
    opponent: Participant | None = None,
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """What a helper adds to the chance of success, by their score and the difficulty.

    `gain` is `assisted` less `alone`, and is negative where the helper does harm.
    """
    rules = load_rules(rules)
    count = inputs.whole(helper_count, "helper_count", 1, limits.HELPERS)
    scores = inputs.axis(rules.scores if helper_score is None else helper_score, "helper_score")
    axes: dict[str, Any] = (
        _axes(rules, difficulty, opponent) | {"score": [who], "helper_score": scores} | options
    )
    table, alone = (sweep(action, helper_count=each, **axes) for each in (count, 0))
    gain = _without_rounding(table["success"] - alone["success"])
    return _with_figures(table, alone=alone["success"], assisted=table["success"], gain=gain)


def together_or_apart(
    action: str,
    who: Participant,
    helpers: Iterable[Participant],
    *,
    difficulty: Any = None,
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """One assisted check (`together`) against everyone trying once, where any success will do (`apart`)."""
    rules, team = load_rules(rules), listed_helpers(helpers)
    axes = _axes(rules, difficulty, None)
    table = sweep(action, score=[who], helpers=[team], **axes, **options)
    alone = sweep(action, score=[who], **axes, **options)["success"]
    apart = alone
    for helper in team:
        apart = apart + (1 - apart) * sweep(action, score=[helper], **axes)["success"]
    lead = _without_rounding(table["success"] - apart)
    better = np.select([lead > 0, lead < 0], ["together", "apart"], "the same")
    return _with_figures(table, alone=alone, together=table["success"], apart=apart, better=better)


def break_even(
    action: str,
    who: Participant,
    *,
    helper_score: Any = None,
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """For each helper's score, the lowest difficulty from which that helper never does harm.

    `break_even` is missing where help never hurts or never pays, and `verdict` says which.
    """
    scene = Scene(action, rules, options)
    if scene.action.opponent_rolls:
        raise SpacerError(
            f"{scene.title} has no difficulty to break even at. Ask help_value, with an opponent."
        )
    primary = scene.primary(who)
    alone = Check(scene, primary)
    rows = []
    for score in inputs.axis(scene.rules.scores if helper_score is None else helper_score, "helper_score"):
        helped = Check(scene, primary, scene.helpers([score]))
        difficulties = range(1, max(telling_difficulties(alone).stop, telling_difficulties(helped).stop, 2))
        gain = _without_rounding(successes(helped, difficulties) - successes(alone, difficulties))
        hurts, even = np.flatnonzero(gain < 0), None
        if not hurts.size:
            verdict = "never hurts"
        elif not (gain[hurts[-1] :] > 0).any():
            verdict = "never pays" if gain.max() <= 0 else f"hurts up to {difficulties[hurts[-1]]}"
        else:
            even = difficulties[hurts[-1] + 1]
            verdict = f"worth it from {even} up"
        rows.append(
            {"helper_score": helped.helpers[0].score, "break_even": even, "verdict": verdict}
            | {"worst_loss": min(0.0, gain.min()), "best_gain": max(0.0, gain.max())}
            | about_primary(scene, primary, None)
            | {"helper_roll": roll_words(scene.rules, helped.helpers[0].modifier)}
        )
    return pd.DataFrame(used_columns(rows)).astype({"break_even": "Int64"})


def _axes(rules: Rules, difficulty: Any, opponent: Participant | None) -> dict[str, Any]:
    if difficulty is None and opponent is None:
        return {"rules": rules, "difficulty": difficulty_range(rules)}
    return {"rules": rules, "difficulty": inputs.axis(difficulty, "difficulty"), "opponent": [opponent]}


def _without_rounding(difference: Any) -> Any:
    return np.where(abs(difference) < ROUNDING, 0.0, difference)


def _with_figures(table: pd.DataFrame, **figures: Any) -> pd.DataFrame:
    """A sweep's scenarios, with these figures in place of its chances."""
    place = list(table.columns).index("success")
    scenarios = table.drop(columns=list(CHANCES))
    for offset, (name, values) in enumerate(figures.items()):
        scenarios.insert(place + offset, name, values)
    return scenarios
