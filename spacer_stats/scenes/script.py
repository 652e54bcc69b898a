"""A scene's file compiled into the program that the engines play."""

from collections.abc import Collection, Iterable

from ..base.words import spoken
from ..engines.program.linking import link
from ..engines.program.nodes import Pause
from ..engines.program.program import Program
from ..engines.runs import MEMO, Column
from ..rules import Character, Rules
from .consequences import Consequences, time_passes
from .endings import Endings, changed_by
from .fights.field import Field
from .fights.fight import Fight
from .fights.moves import Move, moves_of
from .fights.muster import Room
from .fights.turns import fight_blocks, require_an_end
from .names import LEAD, Names
from .order import CLOSING, START, scene_blocks
from .retries import TriesSoFar
from .rolled import EVERY_DEGREE
from .roster import People
from .routes import recurring_steps, require_an_end_to_success
from .schema import SceneFile
from .stage import Stage
from .starting import starting_values
from .steps import Step
from .values import Mentions


class Script:
    """`recurring` has the steps that play can enter more than once."""

    def __init__(
        self,
        file: SceneFile,
        rules: Rules,
        people: People,
        room: Room,
        varied: Collection[Column],
    ) -> None:
        party = people.party
        mentions = Mentions()
        starting = starting_values(file, rules, party, mentions)
        played = [file.only] if file.only else file.steps
        self.steps = {name: Step(name, file, rules, people) for name in played}
        constants = Names(file, rules, party, starting, mentions=mentions)
        moves = moves_of(file, rules, people)
        self.fights = {
            name: Fight(step, moves, people.foes, constants, room)
            for name, step in self.steps.items()
            if step.table.fight
        }
        changing = _changed_by_rolls(self.steps.values(), constants).union(varied)
        while True:
            names = Names(file, rules, party, starting, changing, mentions=mentions)
            self._compile(names)
            # Whatever else turns out to change was taken for a constant.
            if changing.issuperset(self._written):
                break
            changing = changing.union(self._written)
        for stage in self.stages.values():
            require_an_end_to_success(stage, self.program.values)
        for name, field in self.fields.items():
            # In a fight that play cannot come to, nothing changes.
            if Pause(name) in self.program.graph.nodes:
                require_an_end(field)

    @property
    def rolled(self) -> list[Step | Move]:
        """The steps, and the moves that their fights have."""
        moves = [move for fight in self.fights.values() for move in fight.moves]
        return [*self.steps.values(), *dict.fromkeys(moves)]

    @property
    def effects(self) -> list[str]:
        """Those that its actions have."""
        names = []
        for each in self.rolled:
            names += each.action.effect_names
        return list(dict.fromkeys(names))

    @property
    def has_choices(self) -> bool:
        return bool(self.program.choices)

    @property
    def foes_in_words(self) -> list[str]:
        """A sentence for each fight."""
        sentences = []
        for name, fight in self.fights.items():
            foes = map(fight.muster.in_words, fight.muster.counts)
            sentences.append(f"Foes at {spoken(name)}: {', '.join(foes)}.")
        return sentences

    def names_at(self, step: str) -> Names:
        """In a fight, they have its foes too."""
        return self.stages[step].names

    def is_rolled(self, character: Character, statistic: str) -> bool:
        """Whether a roll or a modifier may rest on a fighter's score."""
        if (character.name, statistic) in self.names.mentions.scores:
            return True
        if character.name not in self.names.members:
            return False
        column = Column(statistic, self.names.members.index(character.name))
        return any(column in step.rolled for step in self.steps.values())

    def _compile(self, names: Names) -> None:
        self.names = names
        endings = Endings(names)
        self.fields = {
            name: Field(fight, names, endings) for name, fight in self.fights.items()
        }
        self.stages: dict[str, Stage] = {}
        for name, step in self.steps.items():
            if name in self.fields:
                self.stages[name] = self.fields[name].stage
            else:
                self.stages[name] = Stage(step, names, endings)
        exits = {name: fight.exits for name, fight in self.fights.items()}
        self.recurring = recurring_steps(self.stages, exits)
        blocks = scene_blocks(self.stages, endings, self.recurring)
        for field in self.fields.values():
            blocks |= fight_blocks(field)
        self.program = Program(link(blocks, [START, CLOSING]), names.starting)

    @property
    def _written(self) -> Collection[Column]:
        """The designer's values and the totals that play may change, foes' included."""
        written = set(self.program.written)
        for change in self.program.changes:
            if change.labels:
                written.update(each for each in change.writes if each.kind == MEMO)
        for field in self.fields.values():
            written.update(field.mustering.varying)
        return written


def _changed_by_rolls(steps: Iterable[Step], constants: Names) -> set[Column]:
    """What the steps' rolls may change, whoever leads."""
    changed = set()
    for step in steps:
        lead = LEAD if len(step.leads) > 1 else step.leads[0]
        consequences = Consequences(step, constants, lead, TriesSoFar(step))
        changed |= changed_by(time_passes(step))
        for degree in EVERY_DEGREE:
            changed |= changed_by(consequences.of(degree))
    return changed
