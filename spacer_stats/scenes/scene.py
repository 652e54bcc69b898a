"""A scene with its rules and its party, checked and compiled."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import as_path, blaming
from ..base.words import Readable, counted, listed, spoken
from ..engines.program.program import Program
from ..engines.runs import Column, Place
from ..rules import Character, Rules, load_rules
from ..rules.bestiary import Bestiary, read_bestiary
from ..rules.loading import are_one_game, find_rules, laid_over
from ..rules.models import ReadOnly, merged_settings
from ..rules.party import Party, read_party
from ..rules.scene_columns import stated
from ..rules.settings import settings_words
from .fights.doubts import require_no_slip_in_a_fight
from .fights.muster import Room, room_wanted
from .idle import require_no_stray_key
from .keywords import ALL_DOWN, STUCK
from .only import with_only_a_fight
from .overrides import (
    changed_party,
    is_for_the_party,
    require_fought,
    require_no_idle_level,
    sorted_out,
    without_copies,
)
from .parties import notes_on_a_level, raised, seated
from .roster import (
    People,
    kinds_named,
    kinds_of_foe,
    replaced_in_words,
    with_characters,
)
from .schema import SceneFile
from .script import Script
from .sensible import require_sensible_tables
from .values import LEVEL


class Recipe(NamedTuple):
    """All that a scene is made from.

    `rules` and `party` are given only to replace the file's own. `offered` are the
    rules of a suite or a page, which replace only rules of the same game.
    `sheet` and `bestiary` are the party's and the foes' files, already read. `room` is
    for counts of foes that have been found to grow. Those values that are `varied` may
    start differently from trial to trial.
    """

    path: Path
    settings: dict[str, Any]
    overrides: dict[str, Any]
    rules: Rules | None = None
    party: Path | tuple[Character, ...] | None = None
    offered: Rules | None = None
    sheet: Party | None = None
    bestiary: Bestiary | None = None
    room: Room = ReadOnly()
    varied: tuple[Column, ...] = ()


class Scene(Readable):
    """A checked scene. Get one from `load_scene`, and give it to `play_scene`.

    Attributes:
        name: Its title, with any overrides after it.
        rules: The `Rules` that it is played under.
        party: Its characters, in order, after any `players` and `level`.
        endings: For each ending, whether it is good. The last two are the built-in
            `all_down` and `stuck`.

    Example:
        >>> import spacer_stats as ss
        >>> ss.load_scene("reports/scenes/escape.toml")
        The sinking freighter: 3 steps for Vex, Juno and Pim, under spacer.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.path = recipe.path
        with blaming(recipe.path):
            self.overrides = sorted_out(recipe.overrides, recipe.settings)
            self.file = self._read_file()
            self._unchanged_rules = recipe.rules or self._own_or_offered_rules()
            self.rules = laid_over(self._unchanged_rules, self.overrides.of_rules)
            self._rows, self.passed_over = recipe.sheet or self._party()
            self._unchanged_party = self._with_own_characters()
            players, others = self._players_and_others()
            players, self.originals = seated(players, others, self.file.players)
            known = [each.name for each in self._unchanged_party]
            players = without_copies(players, self.overrides, known)
            self.players = [each.name for each in players]
            self.before_its_level = (*players, *others)
            self.party = self._raised()
            self.bestiary = recipe.bestiary or self._bestiary()
            require_sensible_tables(self.file, self.rules, self.party)
            self.foes = kinds_of_foe(self.file, self.bestiary)
            require_fought(self.overrides.of_file, list(self.foes))
            self.script = Script(
                self.file, self.rules, self._people(), recipe.room, recipe.varied
            )
            require_no_slip_in_a_fight(self.script)
            self._require_no_idle_level()

    def __reduce__(self) -> tuple[Callable[[Recipe], "Scene"], tuple[Recipe]]:
        return Scene, (self.recipe,)

    @property
    def name(self) -> str:
        title = self.file.name.strip() or self.path.stem
        # The rules' own name shows their overrides.
        others = {
            key: each
            for key, each in self.recipe.overrides.items()
            if key not in self.overrides.of_rules
        }
        if not others or "name" in self.overrides.of_file:
            return title
        return f"{title} ({settings_words(others)})"

    @property
    def endings(self) -> dict[str, bool]:
        own = {name: each.good for name, each in self.file.endings.items()}
        return own | {ALL_DOWN: False, STUCK: False}

    @property
    def own_rules(self) -> Rules:
        """Those that its file names, or else the default."""
        named = self.file.rules
        with blaming("rules"):
            source = find_rules(named, self.path.parent) if named else named
            return load_rules(source)

    @property
    def keeps_own_rules(self) -> bool:
        """Whether it was offered the rules of another game."""
        return (
            self.recipe.offered is not None
            and self._unchanged_rules is not self.recipe.offered
        )

    @property
    def portable(self) -> Recipe:
        """With every file read, for a worker that may be on another machine."""
        return self.recipe._replace(
            rules=self._unchanged_rules,
            sheet=Party(self._rows, self.passed_over),
            bestiary=self.bestiary,
        )

    def with_room_for(self, places: Iterable[Place], program: Program) -> "Scene":
        """Itself, unless runs came to some of these places with too many foes."""
        wanted = room_wanted(program.graph.nodes[place.at] for place in places)
        if not wanted:
            return self
        return Scene(self.recipe._replace(room={**self.recipe.room, **wanted}))

    @property
    def notes_on_sheets(self) -> list[str]:
        """On values that are given twice, of which one is then not used."""
        file = self.file
        return [
            *replaced_in_words(self._rows, self._unchanged_party, file),
            *replaced_in_words(self.bestiary.members, list(self.foes.values()), file),
            *notes_on_a_level(self.before_its_level, file),
            *self._on_overrides_of_the_absent(),
            *self._on_unused_starts(),
        ]

    def plays_no_part(self, key: str) -> bool:
        """Whether a dotted key is of a step or a foe that `only` has cut out."""
        match list(map(inputs.plain_name, key.split("."))):
            case ["steps", name, *_]:
                played = list(self.script.steps)
            case ["foes", name, *_]:
                fights = self.script.fights.values()
                played = [kind for fight in fights for kind in fight.muster.kinds]
            case _:
                return False
        return name not in map(inputs.plain_name, played)

    def _on_overrides_of_the_absent(self) -> Iterator[str]:
        for table in ("steps", "foes"):
            for name in self.overrides.of_file.get(table, ()):
                if self.file.only and self.plays_no_part(f"{table}.{name}"):
                    yield (
                        f"Only {spoken(self.file.only)} is played, so the change to "
                        f"{table}.{name} does nothing."
                    )
        playing = [inputs.plain_name(each.name) for each in self.party]
        for name, sheet in self.overrides.of_party.items():
            if sheet is not False and inputs.plain_name(name) not in playing:
                yield f"{name} is not among the players, and takes no part."

    def _on_unused_starts(self) -> Iterator[str]:
        everyone = [*self.party, *self.foes.values()]
        for table in ("tracks", "dice"):
            for name in self.overrides.of_file.get(table, ()):
                own = [stated(each, name, self.file.columns) for each in everyone]
                if None not in own:
                    yield (
                        f"Everyone has their own {name}, "
                        f"so {table}.{name} does nothing."
                    )

    def lines(self) -> list[str]:
        party = listed(self.party) if self.party else "no party"
        steps = counted(len(self.script.steps), "step")
        return [f"{self.name}: {steps} for {party}, under {self.rules.name}."]

    def _read_file(self) -> SceneFile:
        settings = merged_settings(self.recipe.settings, self.overrides.of_file)
        require_no_stray_key(settings)
        return with_only_a_fight(SceneFile.read(settings))

    def _own_or_offered_rules(self) -> Rules:
        offered = self.recipe.offered
        if offered and self.file.rules is None:
            return offered
        own = self.own_rules
        return offered if offered and are_one_game(own, offered) else own

    def _party(self) -> Party:
        """That of the caller, or of the file's spreadsheet."""
        file = self.file
        given = self.recipe.party
        if given is None and file.party is not None:
            given = self.path.parent / as_path(file.party, "The party")
        if isinstance(given, Path):
            return read_party(given, self.rules, file.columns)
        members = given or ()
        if len({each.name for each in members}) < len(members):
            raise SpacerError("two of the party have one name. Give each their own.")
        return Party(members, passed_over=[])

    def _with_own_characters(self) -> tuple[Character, ...]:
        """A party that the caller gives replaces the file's [characters] too."""
        if self.recipe.party is not None:
            return self._rows
        return with_characters(self._rows, self.file)

    def _players_and_others(self) -> tuple[list[Character], list[Character]]:
        """Beside a sheet, those who are not on it are no players."""
        party = changed_party(self._unchanged_party, self.overrides, self.file)
        on_the_sheet = [each.name for each in self._rows or party]
        players = [each for each in party if each.name in on_the_sheet]
        others = [each for each in party if each.name not in on_the_sheet]
        return players, others

    def _raised(self) -> tuple[Character, ...]:
        party = self.before_its_level
        limits.require(
            len(party), limits.SCENE_PARTY, "characters", "Use a smaller party."
        )
        if self.file.level is None:
            return party
        return tuple(raised(each, self.file.level, self.rules) for each in party)

    def _require_no_idle_level(self) -> None:
        names = self.script.names
        if LEVEL in names.mentions.read and LEVEL not in names.files_own:
            return
        if self.file.level is None:
            require_no_idle_level(self.overrides.of_party)
            return
        if not self.party:
            cause = "there is no party"
        elif self.rules.creation or self._is_sound_with_its_sheets_as_written():
            return
        else:
            cause = f"{self.rules.name} has no [creation] to say what a level raises,"
        raise SpacerError(
            f"level: it would change nothing, because {cause} and no "
            "formula in use reads level. Start a track from it, as in "
            'tracks = { hp = "8 + 5 * level" }, or give a sheet for that level. '
            "A track's formula is not used for anyone who has a value of their own."
        )

    def _is_sound_with_its_sheets_as_written(self) -> bool:
        """To try another hp, in place of one from the level, is no mistake."""
        overrides = self.recipe.overrides
        kept = {key: overrides[key] for key in overrides if not is_for_the_party(key)}
        if len(kept) == len(overrides):
            return False
        try:
            Scene(self.recipe._replace(overrides=kept))
        except SpacerError:
            return False
        return True

    def _bestiary(self) -> Bestiary:
        file = self.file
        if file.bestiary is None:
            return Bestiary(members=(), names=[], passed_over=[])
        path = self.path.parent / as_path(file.bestiary, "The bestiary")
        return read_bestiary(path, self.rules, file.columns, kinds_named(file))

    def _people(self) -> People:
        others = [*self.bestiary.names, *self.file.foes, *self.file.characters]
        playing = [each.name for each in self.party]
        known = [*map(str, self._unchanged_party), *self.overrides.of_party]
        left_out = [name for name in dict.fromkeys(known) if name not in playing]
        return People(self.party, self.foes, others, left_out, self.originals)
