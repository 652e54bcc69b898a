"""What a fight's file may not mean: notes for a result, and slips to refuse."""

import re
from collections.abc import Callable, Hashable, Iterator
from difflib import get_close_matches

from ...base.errors import SpacerError
from ...base.inputs import plain_name
from ...base.words import listed, spoken
from ...chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ...rules import Character, Rules
from ..events import Attempted
from ..move_schema import FOES, PARTY, MoveTable
from ..rolled import PLAIN_FAILURE
from ..schema import ONLY_IN_A_FIGHT
from ..script import Script
from ..written import read_change
from .fight import Fight
from .moves import Move
from .muster import average_score


def require_no_slip_in_a_fight(script: Script) -> None:
    """Refuse a value that nothing reads, if its name is nearly one that matters."""
    # With `only`, the steps that are left out may be what reads a value.
    if not script.fights or script.names.file.only:
        return
    names = script.names
    file = names.file
    used = names.mentions.read | {each.name for each in names.changing}
    tables = {"counters": list(file.counters), "tracks": list(file.tracks)}
    for table, declared in tables.items():
        idle = sorted(set(declared).intersection(ONLY_IN_A_FIGHT) - used)
        if idle:
            raise SpacerError(
                f"{table}.{idle[0]}: nothing reads or changes it, so it does nothing. "
                "Move it into the fight's step, or remove it."
            )
    fighters = [*names.party]
    for fight in script.fights.values():
        fighters += fight.muster.first_of_each.values()
    for fighter in fighters:
        for skill in set(fighter.scores).intersection(names.rules.skills):
            near = get_close_matches(skill, [*file.tracks, *file.dice], cutoff=0.8)
            is_used = skill in names.mentions.read or script.is_rolled(fighter, skill)
            if near and not is_used:
                raise SpacerError(
                    f"{fighter.name}'s {skill} is a skill that nothing here rolls. "
                    f"The scene reads {listed([*file.tracks, *file.dice])}: "
                    "write one of those, or remove it."
                )


def notes_on_fights(script: Script) -> Iterator[str]:
    moves = [each for each in script.rolled if isinstance(each, Move)]
    made = [move.name for move in moves]
    unmade = [spoken(name) for name in script.names.file.moves if name not in made]
    if unmade:
        yield f"No fight has anyone who could make {listed(unmade, 'or')}."
    for move in moves:
        yield from _on_critical_rows(move)
        yield from _on_direction(move)
        yield from _on_criticals(move)
        yield from _on_its_namesake(move)
    for fight in script.fights.values():
        yield from _on_initiative(fight)
        yield from _on_fighters(fight)
        yield from _on_foes(fight, script)


def notes_on_unmade_moves(
    script: Script, count: Callable[[Hashable], float]
) -> Iterator[str]:
    """`count` gives how often an event came in a run.

    A move that the sheets switch off, as one that needs a shield does, is no surprise.
    """
    possible = []
    for field in script.fields.values():
        if count(Attempted(field.step.name)) and any(map(count, field.possible)):
            possible += field.possible
    tables = script.names.file.moves
    for side in (PARTY, FOES):
        theirs = [each for each in dict.fromkeys(possible) if each.side == side]
        unmade = [each.move for each in theirs if not count(each)]
        if not unmade:
            continue
        note = f"In no run did the {side} make {listed(map(spoken, unmade), 'or')}."
        if any(takes_a_turn(tables[name]) for name in unmade):
            note += " A turn has only the first move that is open, besides free ones."
        yield note


def takes_a_turn(table: MoveTable) -> bool:
    return bool(table.by) and not table.free and not table.reacts_to


def _on_critical_rows(move: Move) -> Iterator[str]:
    table = move.table
    for critical in CRITICALS:
        degree = DEGREES.index(critical)
        own = table.own_row(degree)
        if not own:
            continue
        where = f"{spoken(critical)} at {spoken(move.name)}"
        if degree not in move.rollable_degrees:
            yield (
                f"There is no {where} under {move.rules.name}, so its row is not used. "
                'For one, give the move criticals = { naturals = "automatic" }.'
            )
            continue
        plain = critical.removeprefix("critical_")
        lost = _changed(table, DEGREES.index(plain)) - _changed(table, degree)
        if "do" in own.model_fields_set:
            if not own.do:  # it is meant to change nothing
                continue
            # Its own changes may be meant in place of the others, but not of the harm.
            lost &= {f"target.{name}" for name in _tracks_that_run_low(move)}
        if lost:
            yield (
                f"A {where} does not change {listed(sorted(lost), 'or')}, as a plain "
                f"{plain} does. If it should, copy that change into its `do`."
            )


def _changed(table: MoveTable, degree: int) -> set[str]:
    return {read_change(text).target for text in table.row(degree).do}


def _tracks_that_run_low(move: Move) -> list[str]:
    """Those of which too little puts a fighter out."""
    return re.findall(r"(\w+) *<", move.file.out or "")


def _on_direction(move: Move) -> Iterator[str]:
    """By default a move is at an enemy, and the mover makes its roll."""
    table = move.table
    name = spoken(move.name)
    on_success = " ".join([*table.do, *table.row(PLAIN_SUCCESS).do])
    on_failure = " ".join(table.row(PLAIN_FAILURE).do)
    has_the_usual_target = not table.target and not move.is_a_follow_up
    # A roll against the target's own number is an attack, even if a miss does harm.
    is_an_attack = move.opposes_the_target or "target." in (table.difficulty or "")
    for track in _tracks_that_run_low(move):
        if has_the_usual_target and re.search(rf"target\.{track} *\+", on_success):
            yield (
                f"The move {name} adds to an enemy's {track}, since it has no target. "
                'For a friend, write target = ["ally", "fallen"].'
            )
        harms_by_failing = re.search(rf"target\.{track} *-", on_failure)
        if move.can_hit and harms_by_failing and not is_an_attack:
            yield (
                f"At {name} the mover rolls, and a failure harms the target. "
                "If it is the target's save, write resisted = true."
            )


def _on_criticals(move: Move) -> Iterator[str]:
    """A house rule on the criticals does not reach a move that has its own."""
    rules = move.general_rules
    parent = rules.parent
    for key, own in (move.own_criticals or {}).items():
        now = getattr(rules.criticals, key, own)
        if parent and now not in (own, getattr(parent.criticals, key, own)):
            yield (
                f"The move {spoken(move.name)} has its own criticals.{key}, "
                f"so that of {rules.name} does not hold there."
            )


def _on_its_namesake(move: Move) -> Iterator[str]:
    """Of a house rule on the action of its name, only the criticals reach a move."""
    rules = move.general_rules
    shipped = rules.shipped_ancestor
    if not move.namesake or not shipped or rules is shipped:
        return
    action = f"actions.{plain_name(move.name)}."
    bearing = (action, f"checks.{move.namesake.check}.", "trivial_checks")
    held = (f"{action}criticals", f"{action}text", f"{action}name")
    missed = [
        key
        for key, _, _ in rules.changes_from(shipped)
        if key.startswith(bearing) and not key.startswith(held)
    ]
    if missed:
        yield (
            f"The move {spoken(move.name)} rolls the base die and its own bonus, so it "
            f"does not follow the rules' {listed(missed, 'or')}. "
            f"For a fight, change [{move.key}]."
        )


def _on_initiative(fight: Fight) -> Iterator[str]:
    step = fight.step
    formula = step.table.initiative or step.file.initiative
    base_die = str(step.rules.base_die)
    if re.search(r"\bd20\b", formula or "") and base_die != "d20":
        yield (
            f"Initiative rolls a d20, though the base die is {base_die}. "
            "To change that, write the base die in the scene's initiative."
        )


def _on_fighters(fight: Fight) -> Iterator[str]:
    idle = []
    for side in (fight.party, fight.foes):
        moves = fight.moves_of(side)
        for name in dict.fromkeys(side.called):
            if not any(move.is_by(side.name, name) for move in moves):
                idle.append(name)
    if idle:
        yield f"At {spoken(fight.step.name)}, no move is for {listed(idle, 'or')}."


def _on_foes(fight: Fight, script: Script) -> Iterator[str]:
    rules = script.names.rules
    spent = {plain_name(each.reroll.spend) for each in fight.moves if each.reroll}
    for kind, foe in fight.muster.first_of_each.items():
        given = fight.muster.kinds[kind]
        yield from on_lacking_scores(given, foe, script, average_score(rules))
        for name in sorted(spent):
            if given.scores.get(name):
                yield f"Foes never reroll, whatever {kind}'s {spoken(name)}."


def scores_of(character: Character, rules: Rules) -> list[str]:
    return [name for name in rules.statistics if plain_name(name) in character.scores]


def on_lacking_scores(
    given: Character, fighter: Character, script: Script, score: int
) -> Iterator[str]:
    """The `fighter` is made from the sheet that was `given`."""
    rules = script.names.rules
    lacking = [
        spoken(name)
        for name in rules.statistics
        if name not in scores_of(given, rules) and script.is_rolled(fighter, name)
    ]
    if lacking:
        which = "it counts" if len(lacking) == 1 else "each counts"
        yield f"{given.name} has no {listed(lacking, 'or')}, so {which} as {score}."
