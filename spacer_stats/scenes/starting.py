"""The values that a scene starts with, and those of a foe."""

from collections.abc import Iterable, Sequence

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import blaming
from ..base.words import listed
from ..chance import formulas
from ..engines.runs import Column
from ..rules import Character, Rules
from ..rules.headings import OTHER_COLUMNS
from ..rules.scene_columns import stated, track_number
from .names import AMOUNT, STANDING, Names
from .schema import REQUIRED, SceneFile
from .values import FOE, FRAMES, IS_THERE, LEVEL, SIZE, Foe, Mentions, NoValueYetError


def starting_values(
    file: SceneFile, rules: Rules, party: Sequence[Character], mentions: Mentions
) -> dict[Column, int]:
    _require_one_meaning(file, rules)
    values = {FRAMES: 0}
    values |= {Column(name): start for name, start in file.counters.items()}
    names = Names(file, rules, party, values, mentions=mentions)
    _Filler(names, values).fill(range(len(party)))
    # A result lists them character by character.
    order = {name: place for place, name in enumerate(names.personal)}
    columns = sorted(values, key=lambda each: (each.who, order.get(each.name, 0)))
    shared = [Column(name) for name in names.shared]
    return {column: values[column] for column in [*shared, *columns]}


def foes_values(scene: Names, foes: Sequence[Foe]) -> dict[Column, int]:
    """The scene's values, and after them the foes', each after all that it reads."""
    values = dict(scene.starting)
    names = Names(
        scene.file, scene.rules, scene.party, values, foes=foes, mentions=scene.mentions
    )
    values |= {names.column(IS_THERE, who): 1 for who in names.foes_places}
    _Filler(names, values).fill(names.foes_places)
    return values


class _Filler:
    """It adds to `values`, and the `names` see each as soon as it is there."""

    def __init__(self, names: Names, values: dict[Column, int]) -> None:
        self.names = names
        self.file = names.file
        self.values = values

    def fill(self, places: range) -> None:
        names = self.names
        for who in places:
            with blaming(self._key(who)):
                for name, value in self._sheet(who).items():
                    self.values[names.column(name, who)] = value
                self._require_their_own(who)
        for who in places:
            for track in self.file.tracks:
                self._work_out(names.column(track, who), waiting=[])
        # A mistake counts even in a formula that nobody needs.
        for who in places:
            for name in self.file.dice:
                text = inputs.plain_name(name)
                names.formula(text, f"dice.{name}", who, takes_dice=True)
        if places:
            self._try_every_start(places[0])

    def _key(self, who: int) -> str:
        names = self.names
        if who in names.foes_places:
            return f"foes.{names.foes[who - len(names.party)].kind}"
        return f"characters.{names.members[who]}"

    def _sheet(self, who: int) -> dict[str, int]:
        """Their scores, skills, size and conditions, and the tracks that they state."""
        file = self.file
        rules = self.names.rules
        character = self.names.fighters[who]
        scenes_own = set(map(inputs.plain_name, [*file.tracks, *file.dice]))
        scores = {
            name: value
            for name, value in character.scores.items()
            if name not in scenes_own
        }
        known = [*rules.statistics, *rules.skills, *file.tracks, *file.dice]
        for name in scores:
            inputs.named(name, known, "statistic")
        held = [
            inputs.named(each, rules.conditions, "condition")
            for each in character.conditions
        ]
        sheet = {FOE: int(who in self.names.foes_places), LEVEL: character.level}
        sheet |= Character(character.name).changed(**scores).sheet(rules)
        sheet[SIZE] = character.size
        sheet |= {name: int(name in held) for name in rules.conditions}
        for track in file.tracks:
            sheet.pop(track, None)
            own = stated(character, track, file.columns)
            if own is not None:
                sheet[track] = track_number(own, f"{character.name}'s {track}")
        return sheet

    def _require_their_own(self, who: int) -> None:
        file = self.file
        lacking = []
        for name, text in {**file.tracks, **file.dice}.items():
            own = stated(self.names.fighters[who], name, file.columns)
            if own is None and self._is_required(text):
                lacking.append(name)
        if lacking:
            raise SpacerError(
                f"it has no {listed(lacking)}, which everyone needs here. Give it as "
                f"in {lacking[0]} = 5, or in a column. If a sheet has another heading "
                f'for it, add headings.{lacking[0]} = ["That heading"].'
            )

    def _is_required(self, text: str) -> bool:
        return text.strip().lower() == REQUIRED and REQUIRED not in self.names.declared

    def _work_out(self, column: Column, waiting: list[Column]) -> None:
        """`waiting` has the tracks that need this one."""
        key = f"tracks.{column.name}"
        if column in waiting:
            circle = " -> ".join(each.name for each in [*waiting, column])
            raise SpacerError(f"{key}: it starts from itself: {circle}.")
        while column not in self.values:
            text = self.file.tracks[column.name]
            try:
                start = self.names.formula(text, key, column.who).value({})
            except NoValueYetError as needed:
                self._work_out(needed.column, [*waiting, column])
            else:
                what = f"{self.names.titles[column.who]}'s {column.name}"
                self.values[column] = inputs.whole(int(start), what)

    def _try_every_start(self, who: int) -> None:
        names = self.names
        # With mentions of their own, since none of this is played.
        unheard = Names(
            self.file, names.rules, names.party, self.values, foes=names.foes
        )
        for track, text in self.file.tracks.items():
            if not self._is_required(text):
                unheard.formula(text, f"tracks.{track}", who)


def _require_one_meaning(file: SceneFile, rules: Rules) -> None:
    kinds: dict[str, Iterable[str]] = {
        "built in": [FRAMES.name, AMOUNT, STANDING, SIZE],
        "a statistic": rules.statistics,
        "a skill": rules.skills,
        "a condition": rules.conditions,
        "a difficulty": rules.difficulties,
    }
    taken = {
        inputs.plain_name(name): kind for kind, names in kinds.items() for name in names
    }
    for name in file.counters:
        _claim("counters", name, taken)
    taken = dict.fromkeys(OTHER_COLUMNS, "one of a character's own keys") | taken
    for name in file.tracks:
        _claim("tracks", name, taken)
    for name in file.dice:
        _claim("dice", name, taken)


def _claim(table: str, name: str, taken: dict[str, str]) -> None:
    plain = inputs.plain_name(name)
    if plain in taken:
        raise SpacerError(
            f"{table}.{name}: that name is already {taken[plain]}. Choose another."
        )
    if "." in name or not _is_a_name(plain):
        raise SpacerError(
            f"{table}.{name}: a formula could not name this. Use a word, such as alarm."
        )
    taken[plain] = f"in [{table}]"


def _is_a_name(text: str) -> bool:
    try:
        return formulas.read(text) == formulas.Name(text, 0)
    except SpacerError:
        return False
