"""Findings in help: help that hurts, crowds that beat skill, criticals that swell."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.errors import SpacerError
from ...base.words import counted, listed, whole_percent
from ...chance.degrees import Floats
from ...chance.dice import Dice
from ...chance.metrics import NOTICEABLE, ROUNDING, SUCCESS
from ...checks.modes import FIXED_MARGIN, help_in
from ...checks.rulings import crit_reading, reading_words
from ...rules import Rules
from ...sweeps.grid import Grid
from ...sweeps.measure import measure
from ...sweeps.typical import (
    average_score,
    legal_scores,
    legal_steps,
    plain_check,
    spread_out,
    trained_score,
    usual_difficulties,
    usual_difficulty,
)
from .evidence import Fact, Finding, contrasted, first_to_list, helper_words

# How much likelier help must make a critical.
SWELLING = 0.10
# How far a crowd of novices must outdo one trained character.
CROWDING = 0.20
# The chance at which nothing stops a crowd.
SURE = 0.90
TEAM = 3
# Help is tried with every number of helpers that the rules allow, up to this.
LARGEST_TEAM = 5
# Each mend on trial asks of every team again, so teams get fewer scores.
MOST_TEAM_SCORES = 6


class _Harm(NamedTuple):
    """One question, alone and with the help that does worst in it."""

    alone: Fact
    helped: Fact

    @property
    def size(self) -> float:
        return round(self.alone.value - self.helped.value, 12)

    def __str__(self) -> str:
        team = self.helped.helpers
        if len(team) == 1:
            who_lowers = f"{helper_words(team[0])} lowers"
        else:
            who_lowers = (
                f"A team of {len(team)} helpers, each with score {team[0]}, lowers"
            )
        before, after = contrasted(self.alone, self.helped)
        return (
            f"{who_lowers} score {self.alone.score}'s chance {self.alone.where} "
            f"from {before} to {after}."
        )


class _Gains:
    """What teams of equal helpers add to a plain check, at the usual difficulties."""

    def __init__(self, rules: Rules, scores: list[int], sizes: Sequence[int]) -> None:
        self.rules = rules
        self.key = plain_check(rules)
        self.scores = scores
        self.helpers = rules.helper_scores(self.key, scores)
        self.sizes = sizes
        self.difficulties = usual_difficulties(rules)

    @cached_property
    def table(self) -> Floats:
        """Primaries x helpers x sizes x difficulties."""
        # Scores with the same modifier roll alike, so only the first is worked out.
        primaries, rows = _first_of_each_roll(self.rules, self.scores)
        helpers, columns = _first_of_each_roll(self.rules, self.helpers)
        alone = self._success(primaries, helpers=[None], sizes=[0])
        helped = self._success(primaries, helpers, self.sizes)
        return (helped - alone).round(12)[np.ix_(rows, columns)]

    def _success(
        self, primaries: list[int], helpers: Sequence[int | None], sizes: Sequence[int]
    ) -> Floats:
        grid = Grid(
            self.key,
            primaries,
            helper_count=sizes,
            helper_score=helpers,
            difficulty=self.difficulties,
        )
        chances = measure(list(grid.lineups(self.rules)), [SUCCESS])["success"]
        return np.reshape(chances, (len(primaries), len(helpers), len(sizes), -1))

    def worst(self) -> _Harm | None:
        """None if no team costs as much as a tenth of a point."""
        if not self.helpers or not self.sizes or self.table.min() > -NOTICEABLE / 10:
            return None
        place = np.unravel_index(self.table.argmin(), self.table.shape)
        primary, helper, size, difficulty = map(int, place)
        question = Fact(self.key, self.scores[primary], self.difficulties[difficulty])
        team = (self.helpers[helper],) * self.sizes[size]
        alone = question.asked(self.rules)
        return _Harm(alone, question.asked(self.rules, helpers=team))


def _first_of_each_roll(rules: Rules, scores: list[int]) -> tuple[list[int], list[int]]:
    """A score for each modifier, and the place among those of each score's own."""
    first: dict[Dice, int] = {}
    for score in scores:
        first.setdefault(rules.modifier_by_score[score], score)
    rolls = list(first)
    places = [rolls.index(rules.modifier_by_score[score]) for score in scores]
    return list(first.values()), places


def harmful_help(rules: Rules) -> Iterator[Finding]:
    """Help that does worse than none, from one helper or from a larger team."""
    single = _Gains(rules, spread_out(legal_scores(rules)), sizes=[1])
    most = rules.most_helpers(plain_check(rules), LARGEST_TEAM)
    teams = _Gains(rules, _scores_for_teams(rules), sizes=range(2, most + 1))
    of_one = single.worst()
    harms = [each for each in (of_one, teams.worst()) if each]
    if not harms:
        return
    worst = max(harms, key=lambda harm: harm.size)

    sentences = ["Help can hurt."]
    if of_one and of_one.size >= NOTICEABLE:
        sentences += [str(of_one), _how_often_in_words(single)]
    if str(worst) not in sentences:
        sentences.append(str(worst))
    yield Finding(
        "medium",
        "help hurts",
        "assistance",
        " ".join(sentences),
        evidence=(worst.alone, worst.helped),
        size=worst.size,
        is_slight=worst.size < NOTICEABLE,
    )


def still_hurts(rules: Rules, finding: Finding) -> bool:
    """Whether the team that it quotes does harm under these other rules too."""
    alone, helped = finding.evidence
    try:
        return _Harm(alone.asked(rules), helped.asked(rules)).size >= NOTICEABLE
    except SpacerError:  # they have no such team
        return False


def _scores_for_teams(rules: Rules) -> list[int]:
    """A few from lowest to highest, and the lowest that may help."""
    scores = spread_out(legal_steps(rules), MOST_TEAM_SCORES)
    able = rules.helper_scores(plain_check(rules), legal_scores(rules))
    return sorted({*scores, *able[:1]})


def _how_often_in_words(single: _Gains) -> str:
    is_harmed = single.table <= -NOTICEABLE
    pairings = _pairings_in_words(single.rules, single.scores, single.helpers)
    words = (
        f"Of all the {pairings} at difficulties {listed(single.difficulties)}, "
        f"one helper costs a point or more in {whole_percent(is_harmed.mean())}."
    )
    _, harmful_helpers, _, _ = is_harmed.nonzero()
    highest = single.helpers[harmful_helpers.max()]
    if highest < single.scores[-1]:
        words += f" None of those has a helper above score {highest}."
    return words


def _pairings_in_words(rules: Rules, scores: list[int], helpers: list[int]) -> str:
    pairings = "pairings" if helpers == scores else "allowed pairings"
    span = f"{scores[0]} to {scores[-1]}"
    if len(scores) == len(legal_scores(rules)):
        return f"{pairings} of scores {span}"
    return f"{pairings} of {len(scores)} scores from {span}"


def _team(rules: Rules, score: int) -> tuple[int, ...]:
    """Three equal helpers, or as many as the rules allow."""
    key = plain_check(rules)
    size = rules.most_helpers(key, TEAM)
    return tuple(rules.helper_scores(key, [score] * size))


def crowds(rules: Rules) -> Iterator[Finding]:
    """Help so cheap that numbers do better than training."""
    novice = rules.starting_score
    team = _team(rules, novice)
    if not team:
        return
    question = Fact(plain_check(rules), trained_score(rules), usual_difficulty(rules))
    trained = question.asked(rules)
    crowd = question.asked(rules, score=novice, helpers=team)
    size = crowd.value - trained.value
    if novice >= trained.score or size < CROWDING / 2:
        return
    sentence = (
        f"Numbers beat training. {len(team) + 1} characters of score {novice} "
        f"succeed together {crowd} of the time {crowd.where}, "
        f"and one of score {trained.score} alone {trained}."
    )
    yield Finding(
        "high" if crowd.value >= SURE else "medium",
        "crowds win",
        "assistance",
        sentence,
        evidence=(crowd, trained),
        size=size,
        is_slight=size < CROWDING - ROUNDING,
    )


def swelling(rules: Rules) -> Iterator[Finding]:
    if not rules.assistance:
        return
    success_margin = rules.criticals.success_margin
    failure_margin = rules.criticals.failure_margin
    # A trained team swells its successes, and an untrained one its failures.
    found = [
        _swell(rules, trained_score(rules), "critical_success", success_margin),
        _swell(rules, average_score(rules), "critical_failure", failure_margin),
        _swell(rules, rules.starting_score, "critical_failure", failure_margin),
    ]
    worst = first_to_list(found) or max(found, key=lambda each: each.size)
    if worst.size >= NOTICEABLE:
        yield worst


def _swell(rules: Rules, score: int, degree: str, margin: int) -> Finding:
    question = Fact(plain_check(rules), score, usual_difficulty(rules), metric=degree)
    alone = question.asked(rules)
    helped = question.asked(rules, helpers=_team(rules, score))
    title = rules.degree_title(degree)
    if rules.degrees:
        opening = f"Help makes a {title} much likelier"
        reading = ""
    else:
        opening = "Criticals swell with help"
        reading = f" (criticals: {reading_words(crit_reading(rules))})"
    team = counted(len(helped.helpers), "equal helper")
    sentence = (
        f"{opening}. At difficulty {alone.difficulty}, score {score} has a {title} "
        f"{alone} of the time alone, and {helped} with {team}{reading}."
    )
    if margin and FIXED_MARGIN in help_in(rules).rulings():
        sentence += " By our ruling, the margin for one does not widen with helpers."
    size = helped.value - alone.value
    return Finding(
        "medium",
        "criticals swell",
        "criticals",
        sentence,
        evidence=(alone, helped),
        size=size,
        is_slight=size < SWELLING - ROUNDING,
    )
