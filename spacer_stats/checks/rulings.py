"""A rule set's crit reading and rulings in words.

A ruling says how we settle something that a rulebook may leave open.
"""

import re

from ..base.words import capitalised, counted, listed, spoken
from ..chance.degrees import CRITICALS
from ..rules import Rules
from ..rules.schema import AFTER_SUCCESS, Action
from .losses import wears
from .modes import help_in
from .situation import opponents_verb

# As `crit_reading` writes it.
STORED_READING = re.compile(
    r"margins (off|\+(?P<up>\d+))/(off|-(?P<down>\d+))(?P<wider>, \d+ wider [^,]+)?"
    r"(, naturals (?P<naturals>\w+)( on (?P<low>.+) and (?P<high>.+))?)?"
)
NATURALS_IN_BRIEF = {
    "amplify": "a natural {high} that succeeds or {low} that fails",
    "step": "by a natural {high} or {low}, which moves the result one degree",
    "automatic": "a natural {high} (success) or {low} (failure), whatever the total",
}
NATURALS = {
    "amplify": (
        "a natural {high} makes a success critical, "
        "and a natural {low} makes a failure critical"
    ),
    "ignore": "naturals change nothing",
    "step": (
        "a natural {high} is one degree better, and a natural {low} one degree worse"
    ),
    "automatic": (
        "a natural {high} is a critical success, and a natural {low} a critical failure"
    ),
}

TRIVIAL = (
    "A check is trivial, a plain success with no roll, at difficulty 0 or when the "
    "modifier exceeds the difficulty, but never when opposed or assisted. "
    "The modifier includes flat bonuses and retry penalties."
)
ZERO_IS_COMATOSE = (
    "With any score at 0 or less a character is comatose, and can neither act nor help."
)
NO_BASE_DIE = "With no base die, advantage or disadvantage rolls the modifier twice."
PLAIN_HELP = "A plain check may be assisted, and helpers roll the same statistic."
OTHER_CHECK = (
    "A helper who rolls another action's check need not meet that action's conditions."
)
SAME_HELPERS = "The same helpers stay for every attempt, and an effect is counted once."
BARS_THE_WAY = "In a scene, a row that bars the way stops a lead who has no try left."
FLAT_SIZE = "Size is a flat number, 0 unless given."
NEVER_NEGATIVE = "Damage and other effects are never below 0."


# Criticals


def _natural_words(rules: Rules) -> tuple[str, str]:
    """The faces that are a low natural, and those that are a high one."""
    low, high = rules.naturals
    lows = f"{low} or less" if low > rules.base_die.lowest else str(low)
    highs = f"{high}+" if high < rules.base_die.highest else str(high)
    return lows, highs


def crit_reading(rules: Rules) -> str:
    """How criticals are read, short enough to go beside every crit figure."""
    if not rules.critical_degrees:
        return "none"
    criticals = rules.criticals
    up = f"+{criticals.success_margin}" if criticals.success_margin else "off"
    down = f"-{criticals.failure_margin}" if criticals.failure_margin else "off"
    wider = ""
    step = criticals.margin_per_helper
    if step and criticals.has_a_margin and help_in(rules).margins_widen:
        wider = f", {step} wider for each helper"

    naturals = rules.natural_reading
    if rules.degrees and naturals == "ignore":  # the game has its own words for them
        margins = {"critical_success": up, "critical_failure": down}
        bands = [
            f"{rules.degree_title(degree)} at {margins[degree]}"
            for degree in rules.critical_degrees
        ]
        return ", ".join(bands) + wider

    reading = f"margins {up}/{down}{wider}"
    if rules.base_die.terms:
        reading += f", naturals {naturals}"
    if naturals != "ignore":
        low, high = _natural_words(rules)
        reading += f" on {low} and {high}"
    return reading


def reading_words(stored: str) -> str:
    """A crit reading as a table has it, or a scene's several, for a caption."""
    readings = re.split(r"; (?=none|margins )|(?<=none); ", stored)
    words = [_one_reading_words(reading) for reading in readings]
    if len(words) == 1:
        return words[0]
    words.sort(key=lambda each: each != "none")  # which puts "none" first
    return "in some rolls, " + "; in others, ".join(words)


def _one_reading_words(stored: str) -> str:
    found = STORED_READING.fullmatch(stored)
    if not found:  # it is in the game's own words already
        return stored
    sides = []
    if found["up"]:
        sides.append(f"{found['up']} over")
    if found["down"]:
        sides.append(f"{found['down']} under")
    parts = []
    if sides:
        parts.append(f"{listed(sides, 'or')} the difficulty{found['wider'] or ''}")
    if found["low"]:
        parts.append(NATURALS_IN_BRIEF[found["naturals"]].format_map(found))
    return ", or ".join(parts)


def every_crit_reading(rules: Rules) -> str:
    """The general reading, with that of each action that has its own."""
    general = crit_reading(rules)
    by_title = {
        rules.title(key): crit_reading(rules.for_action(key)) for key in rules.actions
    }
    exceptions = []
    for title, reading in by_title.items():
        if reading != general:
            exceptions.append(f"in {title}, {reading_words(reading)}")
    if not exceptions:
        return reading_words(general)
    return f"{reading_words(general)} ({'; '.join(exceptions)})"


def criticals_ruling(rules: Rules) -> str:
    """How criticals are read, in full."""
    if not rules.critical_degrees:
        return _no_criticals_ruling(rules)
    up = rules.criticals.success_margin
    down = rules.criticals.failure_margin
    best, worst = map(rules.degree_title, CRITICALS)
    success = f"no margin makes a {best}"
    if up:
        success = f"a margin of +{up} or more is a {best}"
    failure = f"no margin makes a {worst}"
    if down:
        failure = f"a margin of -{down} or less is a {worst}"

    naturals = rules.natural_reading
    if naturals == "ignore" and (rules.degrees or not rules.base_die.terms):
        # Such a game does not think in naturals, so say only what the margins do.
        margins = []
        if up:
            margins.append(success)
        if down:
            margins.append(failure)
        return f"{capitalised(listed(margins))}."

    low, high = _natural_words(rules)
    then = NATURALS[naturals].format(low=low, high=high)
    return f"Criticals: {success}, and {failure}. Then {then}."


def _no_criticals_ruling(rules: Rules) -> str:
    exceptions = []
    for key in rules.actions:
        if rules.for_action(key).critical_degrees:
            exceptions.append(rules.title(key))
    if exceptions:
        return f"There are no criticals except in {listed(exceptions)}."
    return "There are no criticals."


# Opponents and trivial checks


def tie_ruling(rules: Rules) -> str:
    return f"A tie goes to the {rules.ties}."


def opponent_ruling(rules: Rules) -> str:
    if rules.opponent_base is None:
        return "An opponent rolls, and their total is the difficulty."
    return (
        f"An opponent has {rules.opponent_base} plus their modifier, "
        "and that is the difficulty."
    )


def opponents_check_ruling(rules: Rules) -> str:
    verb = opponents_verb(rules)
    return f"The opponent {verb} the same check, unless the caller picks another."


# Named checks and actions


def check_rulings(rules: Rules, check: str) -> list[str]:
    """Those of a named check, and of every check that it rolls."""
    rulings = []
    for name in rules.parts_of(check):
        rule = rules.checks.get(name)
        if rule is None:  # a plain statistic
            continue
        title = spoken(name).capitalize()
        if rule.use == "best" and len(rule.rolls) > 1:
            rulings.append(
                f"{title} uses the better of {listed(rule.rolls)}, "
                "unless the caller picks."
            )
        if rule.is_ruling:
            joining_word = "or" if rule.use == "best" else "and"
            rulings.append(f"{title} rolls {listed(rule.rolls, joining_word)}.")
        refuses_help = rule.takes_help is False
        if refuses_help and rules.assistance and not rules.most_helpers(name):
            rulings.append(f"{title} takes no help.")
        if rule.adds_size:
            rulings.append(FLAT_SIZE)
    return rulings


def action_rulings(rules: Rules, key: str, action: Action) -> list[str]:
    title = rules.title(key)
    rulings = []
    if action.frames_are_a_ruling:
        rulings.append(f"{title} takes {counted(action.frames, 'frame')}.")
    if action.repeats:
        rulings += _retry_rulings(rules, title, action)
    for effect in action.effects:
        if effect.when == AFTER_SUCCESS:
            rulings.append(
                f"{title}: {spoken(effect.add)} comes only straight after a success, "
                "so never on the first check."
            )
    if wears(action, rules):
        rulings.append(_loss_ruling(rules, title, action))
    if any(row.bars_the_way for row in action.by_degree):
        rulings.append(BARS_THE_WAY)
    if action.reads_size:
        rulings += [FLAT_SIZE, NEVER_NEGATIVE]
    return rulings


def _retry_rulings(rules: Rules, title: str, action: Action) -> list[str]:
    has_a_change = False
    unchanged = []  # the degrees after which the next try is the same
    for degree, row in action.rows.items():
        if not row.again:
            continue
        if not row.again.is_a_change:
            unchanged.append(rules.degree_title(degree))
        elif not row.again.reset:
            has_a_change = True

    rulings = []
    if has_a_change:
        if action.retries_add_up:
            does = "adds up from one try to the next"
        else:
            does = "replaces the change so far"
        rulings.append(f"{title}: the change for trying again {does}.")
    if unchanged:
        degrees = listed(unchanged, "or")
        rulings.append(
            f"{title}: after a {degrees} one may try again, on the same terms."
        )
    return rulings


def _loss_ruling(rules: Rules, title: str, action: Action) -> str:
    lost = []
    for effect in action.effect_names:
        value = rules.lowered_by(effect)
        if value and spoken(value) not in lost:
            lost.append(spoken(value))
    return (
        f"{title}: the primary loses {listed(lost)} at once, "
        "and with a score too low to act they try no more."
    )


# A whole rule set


def all_rulings(rules: Rules) -> list[str]:
    rulings = _general_rulings(rules) + _help_rulings(rules)
    for check in rules.checks:
        rulings += check_rulings(rules, check)
    for key, action in rules.actions.items():
        rulings += action_rulings(rules, key, action)
        if action.assistance or action.criticals:
            rulings += _own_help_rulings(rules, key)
    return list(dict.fromkeys(rulings))  # each once, in order


def _general_rulings(rules: Rules) -> list[str]:
    rulings = [
        criticals_ruling(rules),
        tie_ruling(rules),
        opponents_check_ruling(rules),
    ]
    if rules.opponent_base is not None:
        rulings.append(opponent_ruling(rules))
    if rules.trivial_checks:
        rulings.append(TRIVIAL)
    if rules.zero_is_comatose:
        rulings.append(ZERO_IS_COMATOSE)
    rulings.append(
        f"A statistic that a character does not give is {rules.starting_score}."
    )
    if not rules.base_die.terms:
        rulings.append(NO_BASE_DIE)
    if rules.creation:
        rulings.append("In creation, one point buys one step.")
    return rulings


def _help_rulings(rules: Rules) -> list[str]:
    help = help_in(rules)
    helped = [
        action for key, action in rules.actions.items() if rules.most_helpers(key)
    ]
    rulings = list(help.rulings())
    if help.helpers_roll:
        rulings.append(PLAIN_HELP)
        if any(action.helpers_roll or action.can_be_help for action in helped):
            rulings.append(OTHER_CHECK)
    if any(action.repeats or action.effect_names for action in helped):
        rulings.append(SAME_HELPERS)
    return rulings


def _own_help_rulings(rules: Rules, key: str) -> list[str]:
    """The rulings on help in which one action differs from the general rules."""
    general = help_in(rules).rulings()
    rulings = []
    for ruling in help_in(rules.for_action(key)).rulings():
        if ruling not in general:
            rulings.append(f"{rules.title(key)}: {ruling[0].lower()}{ruling[1:]}")
    return rulings
