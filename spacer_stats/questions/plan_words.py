"""The occasions on which players choose, and a plan's rules as sentences."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..base.words import listed, spoken
from ..chance.degrees import Integers
from ..engines.exact.boxes import Box, Occasion
from ..engines.program.nodes import Decide
from ..engines.runs import MEMO, NOBODY, Place, Role
from ..scenes.choices import Choice, StepQuestion
from ..scenes.keywords import BEST
from ..scenes.teams import TEAM
from .best_play import BestPlay
from .plan_signs import Amount, Fact, signs_of


class Moment(NamedTuple):
    """A choice as a player meets it, `when` the lead does something."""

    step: str = ""
    topic: str = ""
    lead: int = NOBODY
    when: str = ""


def as_a_choice(choice: Hashable) -> Choice:
    """Where no choice is open, there are no words for one."""
    return choice if isinstance(choice, Choice) else Choice("", "")


def moment_at(best: BestPlay, place: Place) -> Moment:
    question = _question_at(best, place.at)
    if question is None:
        return Moment()
    step = question.step
    lead = question.lead
    who = dict(place.roles)[lead] if isinstance(lead, Role) else lead
    assert isinstance(who, int)
    when = ""
    if who != NOBODY and (len(step.leads) > 1 or step.table.fight):
        title = best.scene.script.names_at(step.name).titles[who]
        when = f"when {title} {question.doing}"
    return Moment(step.name, question.topic, who, when)


def occasions_of(best: BestPlay) -> list[Occasion]:
    """Places that a player could not tell apart are one, whose name is their moment."""
    states = best.solution.states
    edition = states.edition
    explored = np.flatnonzero(~best.solution.decisions.is_unexplored)
    by_moment: dict[Moment, dict[Place, Integers]] = defaultdict(dict)
    for place, numbers in states.by_place(explored):
        if _question_at(best, place.at):
            by_moment[moment_at(best, place)][place] = numbers
    occasions = []
    for moment, places in by_moment.items():
        # A state has 0 for a memo that play has forgotten, whatever the players see.
        known = {
            column
            for column in edition.state
            if column.kind != MEMO
            or all(column in edition.live[place.at] for place in places)
        }
        signs = signs_of(best.scene.script.names_at(moment.step), moment.lead, known)
        occasions.append(Occasion(moment, np.concatenate(list(places.values())), signs))
    return occasions


def sentence_of(rule: Box) -> str:
    """Such as: At hatch, if Pim is out, send Juno, with Vex helping."""
    moment = rule.occasion.name
    assert isinstance(moment, Moment)
    tests = []
    for sign in sorted(rule.tests, key=lambda each: -each.appeal):
        assert isinstance(sign, Fact | Amount)
        tests.append(sign.words(rule.tests[sign]))
    condition = moment.when
    if tests:
        condition = f"if {listed(tests)} {moment.when}".rstrip()
    parts = [f"At {spoken(moment.step)}", condition, str(rule.choice)]
    return f"{', '.join(filter(None, parts))}."


def habit_in_words(best: BestPlay) -> str:
    """What to do without a rule, for each kind of choice that this scene has."""
    asked = [_question_at(best, at) for at in best.program.choices]
    questions = [each for each in asked if each]
    habits = "; ".join(dict.fromkeys(each.usually for each in questions))
    words = (
        "Skip a rule that cannot be followed in full. "
        f"With no rule, keep the habit: {habits}."
    )
    steps = [each.step for each in questions if each.topic == TEAM]
    if any(step.who == BEST and step.repeats for step in steps):
        words += " Whoever is sent stays through their retries."
    return words


def _question_at(best: BestPlay, at: int) -> StepQuestion | None:
    node = best.program.graph.nodes[at]
    if isinstance(node, Decide) and isinstance(node.question, StepQuestion):
        return node.question
    return None
