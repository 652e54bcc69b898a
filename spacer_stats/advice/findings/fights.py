"""Findings in fights: a move that is never made, and a fight that is over at once."""

from collections.abc import Iterator

from ...base.words import counted, percent, spoken
from ...questions.scene_result import SceneResult
from ...questions.scene_tables import how_it_goes
from ...scenes.events import Fought, Outlasted
from ...scenes.extending import moves_of_the_bases
from ...scenes.fights.doubts import takes_a_turn
from ...scenes.fights.happenings import Made
from ...scenes.move_schema import FOES, PARTY
from .evidence import NEARLY_ALWAYS, Finding

# A fight that came up in fewer trials than this has not shown how it goes.
ENOUGH_FIGHTS = 100


def unused_moves(run: SceneResult, by_habit: str) -> Iterator[Finding]:
    script = run.scene.script
    fields = [each for name, each in script.fields.items() if _is_seen(run, name)]
    possible = {each.move for field in fields for each in field.possible}
    in_a_fight = {move.name for field in fields for move in field.fight.moves}
    for name, table in run.scene.file.moves.items():
        if run.count(Made(name, PARTY)) or run.count(Made(name, FOES)):
            continue
        # A base's move that the sheets switch off, as by having no shield, is no fault.
        is_switched_off = name not in possible and name in moves_of_the_bases()
        if name not in in_a_fight or is_switched_off:
            continue
        sentence = f"The move {spoken(name)} is never made{by_habit}"
        if run.trials:
            sentence += f": not once in {counted(run.trials, 'run')}"
        sentence += "."
        if name not in possible:
            sentence += " It is never open to anyone."
        elif takes_a_turn(table):
            sentence += " Either it is never open, or an earlier move takes the turn."
        yield Finding("medium", "unused move", name, sentence)


def over_in_one_round(run: SceneResult, by_habit: str) -> Iterator[Finding]:
    for name, fight in run.scene.script.fights.items():
        if not _is_seen(run, name) or fight.step.table.rounds == "1":
            continue
        longer = run.details.get(Outlasted(name), 0) / run.details[Fought(name)]
        share = round(1 - longer, 9)
        if share >= NEARLY_ALWAYS:
            sentence = (
                f"The fight at {spoken(name)} is nearly always over in one round"
                f"{by_habit}: {percent(share, 1)} of the times that it is fought. "
                f"In all, {how_it_goes(run, name)}."
            )
            yield Finding("medium", "one round", name, sentence)


def _is_seen(run: SceneResult, fight: str) -> bool:
    fought = run.count(Fought(fight))
    return fought * run.trials >= ENOUGH_FIGHTS if run.trials else fought > 0
