"""The step of a scene that causes the most losses.

Losses may end far from their cause, as when a slow door leaves no time for the climb.
So a step costs what would be gained if every roll there went the party's way.
"""

from typing import NamedTuple

from ...base.words import apart, spoken, whole_percent
from ...chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ...chance.intervals import could_be_luck
from ...chance.metrics import NOTICEABLE
from ...engines.program.linking import first_alike
from ...questions.play_scene import Manner
from ...questions.scene_result import SceneResult
from ...scenes.attempts import after_the_roll
from ...scenes.loading import probe
from ...scenes.rolled import EVERY_DEGREE
from ...scenes.stage import Stage
from ...scenes.steps import Step
from ..matters import setting
from .evidence import Finding

# No dice come near this, and a thousand retries do not undo it.
OUT_OF_REACH = 100_000


class BestCase(NamedTuple):
    """The scene's `success` if every roll of one step had the best `degree`."""

    step: str
    degree: str
    success: float
    lost_here: float  # the chance of a bad ending at this step, as the scene stands


def best_case(step: Step, run: SceneResult, how: Manner) -> BestCase:
    scene = run.scene
    bad_endings = [name for name, is_good in scene.endings.items() if not is_good]
    lost_here = sum(run.ends_at(step.name, name) for name in bad_endings)
    # An enemy's roll goes the party's way when it fails, so try every degree.
    success_by_degree = {}
    for degree in _different_degrees(scene.script.stages[step.name]):
        rigged = probe(scene, _always(step, degree))
        success_by_degree[degree] = round(how.result(rigged).success, 9)
    best = max(success_by_degree, key=lambda degree: success_by_degree[degree])
    title = step.rules.degree_title(DEGREES[best])
    if not step.rules.degrees and DEGREES[best] not in CRITICALS:
        title = f"plain {title}"
    return BestCase(step.name, title, success_by_degree[best], round(lost_here, 9))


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
    worst = max(cases, key=lambda case: (case.success, case.lost_here))
    gain = worst.success - run.success
    if gain < NOTICEABLE or _could_be_equal(run.success, worst.success, run.trials):
        return None
    has_rivals = any(
        _could_be_equal(worst.success, other.success, run.trials)
        for other in cases
        if other is not worst
    )
    causes = "is among the steps that cause" if has_rivals else "causes"
    before, after = apart(run.success, worst.success, decimals=1)
    sentence = (
        f"{spoken(worst.step).capitalize()} {causes} the most losses. "
        f"If every roll there were a {worst.degree}, "
        f"success{by_habit} would go from {before} to {after}."
    )
    lost = 1 - run.success - run.unresolved
    if lost > NOTICEABLE:
        share = whole_percent(round(worst.lost_here / lost, 6))
        sentence += f" Of the runs that are lost, {share} end there."
    return Finding("low", "costly step", worst.step, sentence, size=gain)


def _could_be_equal(first: float, second: float, trials: int | None) -> bool:
    return could_be_luck(first, second, trials) if trials else first == second
