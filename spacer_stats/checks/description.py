"""A rule set's actions and tables in words, for `rules show` and for reports."""

from ..base.words import aligned, counted, listed, printable, spoken
from ..rules import Rules
from ..rules.schema import AFTER_SUCCESS, Action, Again, Conditional, Effect, Row
from ..rules.settings import written
from .modes import help_in
from .rulings import all_rulings, criticals_ruling

# A changed table that takes more letters than this is told by its keys alone.
LONGEST_TABLE = 60


# An action's outcomes


def _condition_name(name: str) -> str:
    if name == AFTER_SUCCESS:
        return "the try before succeeded"
    return spoken(name)


def _condition_words(item: Conditional) -> str:
    """Such as " if prone unless assisted", to go on the end of a phrase."""
    words = ""
    if item.when:
        words += f" if {_condition_name(item.when)}"
    if item.unless:
        words += f" unless {_condition_name(item.unless)}"
    return words


def _effect_words(effect: Effect) -> str:
    words = spoken(effect.add) + _condition_words(effect)
    if effect.amount != "1":
        words = f"{effect.amount} {words}"
    save = effect.save
    if save:
        words += f", unless a {spoken(save.check)} reaches {save.difficulty}"
    return words


def _again_words(again: Again) -> str:
    opening = "Roll again afresh" if again.reset else "Roll again"
    changes = []
    if again.bonus:
        changes.append(f"{again.bonus:+} to the roll")
    if again.difficulty:
        changes.append(f"{again.difficulty:+} to the difficulty")
    if changes:
        return f"{opening}, with {listed(changes)}."
    if again.is_a_change and not again.reset:
        return f"{opening}, with a change of 0."
    return f"{opening}."


def row_words(row: Row, action: Action) -> str:
    """What one degree of an action brings: the designer's text, and then ours."""
    sentences = []
    if row.text:
        needs_a_stop = row.text[-1].isalnum()
        if needs_a_stop and (row.effects or row.again or row.bars_the_way):
            sentences.append(f"{row.text}.")
        else:
            sentences.append(row.text)
    if row.effects:
        effects = "; ".join(_effect_words(effect) for effect in row.effects)
        sentences.append(f"Effect: {effects}.")
    if row.again and action.repeats:
        sentences.append(_again_words(row.again))
    if row.bars_the_way:
        sentences.append("It bars the way.")
    return " ".join(sentences)


def outcome_rows(rules: Rules, action: Action) -> list[list[str]]:
    """A table of each degree's title, and what it brings."""
    rows = []
    for degree, row in action.rows.items():
        rows.append([rules.degree_title(degree), row_words(row, action)])
    if action.max_attempts:
        rows.append(["at most", f"{counted(action.max_attempts, 'attempt')}."])
    return rows


# What is rolled


def check_words(rules: Rules) -> str:
    if rules.base_die.terms:
        return f"{rules.base_die} plus a modifier by score"
    return "the dice for a score"


def named_check_words(rules: Rules, name: str) -> str:
    """Such as "the better of strength and dexterity + size"."""
    rule = rules.checks.get(name)
    if rule is None:  # a plain statistic
        return name
    parts = [named_check_words(rules, part) for part in rule.rolls]
    if rule.use == "best":
        words = f"the better of {listed(parts)}"
    else:
        words = " + ".join(parts)
    if rule.skill_levels:
        words += f" + {spoken(name)} level"
    if rule.adds_size:
        words += " + size"
    return words


def action_words(rules: Rules, key: str) -> str:
    """All about an action but its outcomes."""
    action = rules.actions[key]
    sentences = [_roll_sentence(rules, action), *_help_sentences(rules, key)]
    if action.criticals:
        ruling = criticals_ruling(rules.for_action(key))
        sentences.append(ruling.replace("There are", "Here there are"))
    if action.max_attempts:
        times = counted(action.max_attempts, "time")
        sentences.append(f"It may be tried {times} at most.")
    for modifier in action.modifiers:
        bonus = modifier.bonus.signed or "0"
        sentences.append(f"It has {bonus}{_condition_words(modifier)}.")
    if action.blocked_by:
        conditions = listed(map(spoken, action.blocked_by), "or")
        sentences.append(f"It cannot be tried if {conditions}.")
    if action.no_roll_when:
        sentences.append(f"It needs no roll if {spoken(action.no_roll_when)}.")
    if action.can_be_help and help_in(rules).helpers_roll:
        sentences.append("A helper may roll it on another action.")
    sentences.append(action.text)
    return " ".join(sentences).strip()


def _roll_sentence(rules: Rules, action: Action) -> str:
    words = f"Rolls {named_check_words(rules, action.check)}"
    if action.opponent_rolls:
        theirs = named_check_words(rules, action.opponent_rolls)
        words += f" against an opponent's {theirs}"
    elif action.difficulty is not None:
        words += f" against {action.difficulty}"
    if action.frames:
        words += f", and takes {counted(action.frames, 'frame')}"
    return f"{words}."


def _help_sentences(rules: Rules, key: str) -> list[str]:
    if not rules.most_helpers(key):
        return ["It takes no help."]
    action = rules.actions[key]
    help = help_in(rules.for_action(key))
    sentences = []
    if action.assistance:
        sentences.append(help.rule)
    if help.helpers_roll:
        check = action.helpers_roll or action.check
        sentences.append(f"Helpers roll {named_check_words(rules, check)}.")
    return sentences


# Scores


def span_words(first: int, last: int) -> str:
    if last <= first:
        return str(first)
    if first < 0:  # "-3--1" could not be read
        return f"{first} to {last}"
    return f"{first}-{last}"


def modifier_rows(rules: Rules) -> list[tuple[str, str]]:
    """Each span of scores, and its modifier."""
    starts = sorted(rules.modifiers)
    # A span ends just below the next one. The last is a single score.
    ends = [start - 1 for start in starts[1:]]
    ends.append(starts[-1])
    rows = []
    for start, end in zip(starts, ends, strict=True):
        modifier = rules.modifiers[start].signed or "none"
        rows.append((span_words(start, end), modifier))
    return rows


def creation_words(rules: Rules) -> str:
    creation = rules.creation
    if not creation:
        return "none."
    points = counted(creation.points, "point")
    statistics = counted(creation.statistics_per_level, "statistic")
    return (
        f"{rules.starting_score} everywhere and {points}, "
        f"up to {creation.highest_score}. "
        f"A level adds 1 to {statistics}, up to {creation.highest_levelled_score}."
    )


# A whole rule set


def describe(rules: Rules) -> str:
    lines = [f"Rule set: {rules.name}", "", *_basics(rules)]
    if rules.conditions:
        rows = [[name, each.text] for name, each in rules.conditions.items()]
        lines += ["", "Conditions", *aligned(rows)]
    for key, action in rules.actions.items():
        lines += ["", f"{rules.title(key)} ({key})"]
        lines.append(f"  {action_words(rules, key)}")
        lines += aligned(outcome_rows(rules.for_action(key), action))
    lines += ["", "Rulings"]
    for ruling in all_rulings(rules):
        lines.append(f"  - {ruling}")
    return printable("\n".join(lines))


def _basics(rules: Rules) -> list[str]:
    lines = [
        f"A check is {check_words(rules)}, and any bonuses.",
        f"Statistics: {', '.join(rules.statistics)}",
    ]
    scores = ["score"]
    modifiers = ["modifier"]
    for span, modifier in modifier_rows(rules):
        scores.append(span)
        modifiers.append(modifier)
    lines += aligned([scores, modifiers])
    if rules.difficulties:
        named = [f"{name} {number}" for name, number in rules.difficulties.items()]
        lines.append(f"Difficulties: {', '.join(named)}")
    if rules.skills:
        skills = [f"{name} ({named_check_words(rules, name)})" for name in rules.skills]
        lines.append(f"Skills: {', '.join(skills)}")
    if rules.creation:
        lines.append(f"Creation: {creation_words(rules)}")
    lines.append(f"Assistance: {help_in(rules).rule}")
    return lines


def changed_settings(old: Rules, new: Rules) -> list[tuple[str, str, str]]:
    """Each setting that differs: its dotted key, its old value and its new one."""
    return [
        (key, _value_words(before), _value_words(after))
        for key, before, after in new.changes_from(old)
    ]


def _value_words(value: object) -> str:
    if value is None:
        return "(not set)"
    text = written(value)
    if isinstance(value, dict) and len(text) > LONGEST_TABLE:
        return f"a table of {', '.join(value)}"
    return text
