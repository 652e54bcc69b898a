"""The step of a scene that causes the most losses.

Losses may end far from their cause, as when a slow door leaves no time for the climb.
So a step costs what would be gained if every roll there went the party's way.
"""

from typing import NamedTuple

from ...base.errors import SpacerError
from ...base.words import apart, capitalised, listed, percent, spoken, whole_percent
from ...chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ...chance.intervals import Measured
from ...chance.metrics import NOTICEABLE
from ...engines.program.linking import first_alike
from ...questions.play_scene import Manner
from ...questions.scene_result import SceneResult
from ...scenes.attempts import after_the_roll
from ...scenes.loading import probe
from ...scenes.rolled import EVERY_DEGREE
from ...scenes.stage import Stage
from ...scenes.steps import Step
from ..nudges import setting
from .evidence import Finding

# No dice come near this, and a thousand retries do not undo it.
OUT_OF_REACH = 100_000
# A step that gains this share of what the worst does is all but tied with it.
ALL_BUT_TIED = 0.9


class BestCase(NamedTuple):
    """The scene's `success` if every roll of one step had the best `degree`.

    A fight has no degree, and its best case is to have no foes.
    """

    step: str
    degree: str | None
    success: Measured

    def supposing(self) -> str:
        where = f"at {spoken(self.step)}"
        if self.degree is None:
            return f"With no foes {where},"
        return f"If every roll {where} were a {self.degree},"


def best_case(step: Step, run: SceneResult, how: Manner) -> BestCase | None:
    """None if it cannot be worked out."""
    scene = run.scene
    # A roll is made to go well by its difficulty, which would falsify its margin.
    if step.terms and step.terms.shows:
        return None
    changes: dict[str | None, dict[str, object]] = {}
    if step.table.fight:
        nobody = dict.fromkeys(step.table.fight, 0)
        changes[None] = setting(nobody, "steps", step.name, "fight")
    else:
        # An enemy's roll goes the party's way when it fails, so try every degree.
        for degree in _different_degrees(scene.script.stages[step.name]):
            changes[_title(step, degree)] = _always(step, degree)
    try:
        cases = [
            BestCase(step.name, title, how.result(probe(scene, change)).measured)
            for title, change in changes.items()
        ]
    except SpacerError:
        return None
    return max(cases, key=lambda case: round(case.success.chance, 9))


def _title(step: Step, degree: int) -> str:
    title = step.rules.degree_title(DEGREES[degree])
    if step.rules.degrees or DEGREES[degree] in CRITICALS:
        return title
    return f"plain {title}"


def _always(step: Step, degree: int) -> dict[str, object]:
    """The overrides under which every roll of a step has this degree."""
    edge = OUT_OF_REACH if degree >= PLAIN_SUCCESS else -OUT_OF_REACH
    table: dict[str, object] = {"difficulty": -edge}
    if step.terms and step.terms.opponent:
        # A bonus is the lead's alone, so nobody else may roll.
        table = {"bonus": edge, "helpers": []}
    margin = 1 if DEGREES[degree] in CRITICALS else False
    table["criticals"] = {
        "success_margin": margin,
        "failure_margin": margin,
        "naturals": "ignore",
    }
    return setting(table, "steps", step.name)


def _different_degrees(stage: Stage) -> list[int]:
    """Those that can come up, less any critical that does as the plain result does."""
    plain = [PLAIN_SUCCESS, PLAIN_SUCCESS - 1]
    lead = stage.leads[0]
    alike = first_alike([after_the_roll(stage, lead, each) for each in EVERY_DEGREE])
    plain_results = {alike[degree] for degree in plain}
    rollable = stage.step.rollable_degrees
    return plain + [each for each in rollable if alike[each] not in plain_results]


def costliest(cases: list[BestCase], run: SceneResult, by_habit: str) -> Finding | None:
    """None if no step costs a point that luck could not explain."""
    losses = _losses_by_step(run)
    costly = [case for case in cases if _costs_something(case, run)]
    if not costly:
        return None
    costly.sort(key=lambda case: (-round(case.success.chance, 9), -losses[case.step]))
    worst, *others = costly
    rivals = [case for case in others if _is_all_but_tied(case, worst, run)]
    named = [case.step for case in [worst, *rivals]]

    steps = listed(map(spoken, named))
    causes = "causes the most losses"
    if rivals:
        causes = "cause the most losses, and about equally"
    before, after = apart(run.success, round(worst.success.chance, 9), decimals=1)
    sentences = [
        f"{capitalised(steps)} {causes}.",
        worst.supposing(),
        f"success{by_habit} would go from {before} to {after}.",
    ]
    for case in rivals:
        supposing = case.supposing()
        chance = percent(round(case.success.chance, 9), 1)
        sentences.append(f"{supposing} it would go to {chance}.")
    sentences += _where_runs_are_lost(losses, named)
    gain = worst.success.chance - run.success
    return Finding("low", "costly step", worst.step, " ".join(sentences), size=gain)


def _costs_something(case: BestCase, run: SceneResult) -> bool:
    gain = case.success.chance - run.success
    return gain >= NOTICEABLE and case.success.differs_from(run.measured)


def _is_all_but_tied(case: BestCase, worst: BestCase, run: SceneResult) -> bool:
    gain = case.success.chance - run.success
    most = worst.success.chance - run.success
    is_near = most - gain < NOTICEABLE or gain >= ALL_BUT_TIED * most
    return is_near or not case.success.differs_from(worst.success)


def _losses_by_step(run: SceneResult) -> dict[str, float]:
    bad = [name for name, is_good in run.scene.endings.items() if not is_good]
    return {
        step: round(sum(run.ends_at(step, name) for name in bad), 9)
        for step in run.scene.script.steps
    }


def _where_runs_are_lost(losses: dict[str, float], named: list[str]) -> list[str]:
    lost = sum(losses.values())
    if lost <= NOTICEABLE:
        return []
    step = max(losses, key=lambda name: (losses[name], name in named))
    share = whole_percent(round(losses[step] / lost, 6))
    if step not in named:
        return [
            f"The harm shows elsewhere: of the runs that are lost, {share} end at "
            f"{spoken(step)}."
        ]
    where = "there" if len(named) == 1 else f"at {spoken(step)}"
    return [f"Of the runs that are lost, {share} end {where}."]
