"""One row of an encounter table: one party, and the value to find."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...base import limits
from ...base.errors import TooLargeError
from ...base.files import blaming
from ...base.inputs import plain_name
from ...base.words import spoken
from ...chance.formulas import names_in, read
from ...chance.intervals import Measured
from ...engines.exact.states import at_most
from ...engines.program.nodes import End
from ...engines.runs import Column, Place
from ...engines.sampled.starts import stops_by_start
from ...engines.sampling import Sampling
from ...questions.play_scene import Manner
from ...scenes.keywords import HABIT
from ...scenes.loading import probe
from ...scenes.notes import notes_on
from ...scenes.scene import Recipe, Scene
from ...sweeps.scenarios import CUT_OFF
from .keys import counter_named
from .search import Answer, Search

# They put a chance within about a point.
USUAL_TRIALS = 6_000
FIRST_LOOK_TRIALS = 500
MOST_AT_ONCE = 16
# Only so small a fight is quick enough to settle a close call exactly.
FEW_STATES = 20_000
FEW_CHARACTERS = 2
# The counter that stands for a count of foes.
COUNT = "count_to_find"


class Asked(NamedTuple):
    """The `values` of the `key` to search among, in order, and the chances."""

    key: str
    values: list[int]
    grades: dict[str, float]
    how: Manner


class Row(NamedTuple):
    cells: list[Answer]
    notes: list[str]
    is_exact: bool


def row_of(asked: Asked, recipe: Recipe) -> Row:
    """The `recipe` has the highest value."""
    player = _Player(asked, Scene(recipe))
    at_once = MOST_AT_ONCE if player.counter else 1
    search = Search(asked.key, asked.values, player.measure, at_once)
    answers = search.answers(asked.grades.values())
    notes = [
        *notes_on(player.scene.script),
        *player.scene.notes_on_sheets,
        *player.notes,
    ]
    is_exact = not any(each.trials for each in search.found.values())
    return Row(answers, list(dict.fromkeys(notes)), is_exact)


class _Player:
    """With a `counter`, it samples many values at once."""

    def __init__(self, asked: Asked, scene: Scene) -> None:
        self.key = asked.key
        self.how = asked.how
        self.scene = scene
        self.notes: list[str] = []
        self._plays = 0
        is_a_big_fight = bool(scene.script.fights) and len(scene.party) > FEW_CHARACTERS
        self._may_be_small = not self.how.sampling and not is_a_big_fight
        self.counter = None
        if self.how.play == HABIT and (self.how.sampling or self.how.fallback):
            self.counter = _counter_for(self.key, scene)

    def measure(self, values: Sequence[int], closely: bool) -> Mapping[int, Measured]:
        # A fight that is small enough is rare, and slow to tell from one that is not.
        if closely or not self.scene.script.fights or not self.how.fallback:
            with suppress(_NotSmallError):
                return {value: self._exactly(value) for value in values}
        sampling = self._sampling(closely)
        if self.counter:
            return self._together(self.counter, values, sampling)
        how = self.how._replace(sampling=sampling)
        return {value: self._alone(value, how) for value in values}

    def _exactly(self, value: int) -> Measured:
        how = self.how._replace(fallback=None)
        if not self.how.sampling and not self.how.fallback:
            return self._alone(value, how)
        if self._may_be_small:
            most = FEW_STATES if self.scene.script.fights else limits.QUICK_STATES
            with suppress(TooLargeError), at_most(most):
                return self._alone(value, how)
        self._may_be_small = False
        raise _NotSmallError

    def _sampling(self, closely: bool) -> Sampling:
        """Each play has dice of its own, so that two samples can be added up."""
        sampling = self.how.sampling or self.how.fallback
        assert sampling
        self._plays += 1
        trials = sampling.trials if closely else min(sampling.trials, FIRST_LOOK_TRIALS)
        return sampling._replace(trials=trials, seed=sampling.seed ^ self._plays)

    def _alone(self, value: int, how: Manner) -> Measured:
        run = how.result(probe(self.scene, {self.key: value}))
        self._heed(value, run.ending_at_once, run.unresolved)
        return run.measured

    def _together(
        self, counter: str, values: Sequence[int], sampling: Sampling
    ) -> dict[int, Measured]:
        column = Column(counter)
        scene = self._with_a_varied(column, highest=max(values))
        while True:
            program = scene.script.program
            with blaming(scene.path):
                stops = stops_by_start(
                    program, column, values, self.how.max_attempts, sampling
                )
            roomier = scene.with_room_for(set().union(*stops.values()), program)
            if roomier is scene:
                return {
                    value: self._read(value, stops[value], scene) for value in values
                }
            scene = roomier

    def _with_a_varied(self, counter: Column, highest: int) -> Scene:
        recipe = self.scene.recipe
        overrides = dict(recipe.overrides)
        del overrides[self.key]
        # Only a whole table may add a counter, and the designer may have given one too.
        counters = overrides.get("counters", {})
        overrides["counters"] = counters | {counter.name: highest}
        if counter.name == COUNT:
            overrides[self.key] = COUNT
        return Scene(recipe._replace(overrides=overrides, varied=(counter,)))

    def _read(self, value: int, stops: Counter[Place], scene: Scene) -> Measured:
        nodes = scene.script.program.graph.nodes
        trials = stops.total()
        successes = 0
        for place, count in stops.items():
            node = nodes[place.at]
            if isinstance(node, End):
                successes += count if node.is_good else 0
                self._heed(value, None if node.where else node.ending, 0)
        unresolved = sum(count for place, count in stops.items() if not place.ending)
        self._heed(value, None, unresolved / trials)
        return Measured(successes / trials, trials)

    def _heed(self, value: int, ending: str | None, unresolved: float) -> None:
        """`ending` is one that holds before play starts."""
        if ending:
            self.notes.append(
                f"At {value}, it ends as {spoken(ending)} before play starts."
            )
        if unresolved > CUT_OFF:
            self.notes.append(self.how.cut_off_note)


class _NotSmallError(Exception):
    pass


def _counter_for(key: str, scene: Scene) -> str | None:
    """The counter that can start from each value in turn, with nothing else changed."""
    table, *inner = (part.strip() for part in key.split("."))
    if table == "steps" and inner[1:2] == ["fight"]:
        return COUNT
    counter = counter_named(key, scene)
    if counter is None:
        return None
    # The party's tracks are worked out once, as the scene is read.
    for start in scene.file.tracks.values():
        if plain_name(counter) in names_in(read(start)):
            return None
    return counter
