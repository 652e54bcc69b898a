"""A scene with its rules and its party, checked and compiled."""

from collections.abc import Callable, Iterable, Mapping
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
from ..rules.loading import are_one_game, find_rules, laid_over, settings_words
from ..rules.models import ReadOnly, merged_settings
from ..rules.party import Party, read_party
from ..rules.scene_columns import stated
from .fights.doubts import require_no_slip_in_a_fight
from .fights.muster import Room, room_wanted
from .idle import require_no_stray_key, require_no_stray_key_of_a_fight
from .keywords import ALL, ALL_DOWN, BEST, EACH, RANDOM, STUCK, TOGETHER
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
            settings = merged_settings(recipe.settings, self.overrides.of_file)
            require_no_stray_key(settings)
            require_no_stray_key_of_a_fight(settings)
            self.file = with_only_a_fight(SceneFile.read(settings))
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
            self._require_sensible_tables()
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
        return {name: each.good for name, each in self.file.endings.items()} | {
            ALL_DOWN: False,
            STUCK: False,
        }

    @property
    def own_rules(self) -> Rules:
        with blaming("rules"):
            return load_rules(
                self.file.rules and find_rules(self.file.rules, self.path.parent)
            )

    @property
    def keeps_own_rules(self) -> bool:
        """Whether it was offered the rules of another game."""
        return (
            self.recipe.offered is not None
            and self._unchanged_rules is not self.recipe.offered
        )

    @property
    def portable(self) -> Recipe:
        """For a worker on another machine, which could not read the files of its rules
        and its party.
        """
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
        notes = [
            *replaced_in_words(self._rows, self._unchanged_party, file),
            *replaced_in_words(self.bestiary.members, list(self.foes.values()), file),
            *notes_on_a_level(self.before_its_level, file),
        ]
        notes += self._on_idle_overrides()
        everyone = [*self.party, *self.foes.values()]
        for table in ("tracks", "dice"):
            for name in self.overrides.of_file.get(table, ()):
                if all(
                    stated(each, name, file.columns) is not None for each in everyone
                ):
                    notes.append(
                        f"Everyone has their own {name}, "
                        f"so {table}.{name} does nothing."
                    )
        return notes

    def plays_no_part(self, key: str) -> bool:
        """Whether a dotted key is of a step or a foe that `only` has cut out."""
        table, name, *_ = [*map(inputs.plain_name, key.split(".")), ""]
        fights = self.script.fights.values()
        played = {
            "steps": list(self.script.steps),
            "foes": [kind for fight in fights for kind in fight.muster.kinds],
        }
        return table in played and name not in map(inputs.plain_name, played[table])

    def _on_idle_overrides(self) -> list[str]:
        notes = []
        for table in ("steps", "foes"):
            for name in self.overrides.of_file.get(table, ()):
                if self.file.only and self.plays_no_part(f"{table}.{name}"):
                    notes.append(
                        f"Only {spoken(self.file.only)} is played, so the change to "
                        f"{table}.{name} does nothing."
                    )
        playing = [inputs.plain_name(each.name) for each in self.party]
        for name, sheet in self.overrides.of_party.items():
            if sheet is not False and inputs.plain_name(name) not in playing:
                notes.append(f"{name} is not among the players, and takes no part.")
        return notes

    def lines(self) -> list[str]:
        party = listed(self.party) if self.party else "no party"
        steps = counted(len(self.script.steps), "step")
        return [f"{self.name}: {steps} for {party}, under {self.rules.name}."]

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

    def _require_sensible_tables(self) -> None:
        file = self.file
        if not file.steps:
            raise SpacerError("steps: a scene needs one, such as [steps.door].")
        limits.require(len(file.steps), limits.SCENE_STEPS, "steps", "Split the scene.")
        members = [each.name for each in self.party]
        _require_distinct(
            {"endings": file.endings, "steps": file.steps, "moves": file.moves},
            built_in=[ALL_DOWN, STUCK, ""],
        )
        _require_distinct(
            {"characters": members}, built_in=[BEST, RANDOM, EACH, TOGETHER, ALL]
        )
        limits.require(len(file.moves), limits.MOVES, "moves", "Remove some.")
        for name in file.headings:
            with blaming(f"headings.{name}"):
                inputs.named(name, [*file.tracks, *file.dice], "track or dice")
        _require_distinct({"effects": file.effects}, built_in=[])
        for name in file.effects:
            with blaming(f"effects.{name}"):
                inputs.named(name, self.rules.effect_names, "effect")
        for key in ("out", "tracks", "dice", "moves"):
            if getattr(file, key) and not self.party:
                raise SpacerError(f"{key}: this needs [characters] or a party.")


def _require_distinct(
    tables: Mapping[str, Iterable[str]], built_in: Iterable[str]
) -> None:
    taken = dict.fromkeys(built_in, "built in")
    for table, names in tables.items():
        for name in names:
            plain = inputs.plain_name(name)
            if plain in taken:
                raise SpacerError(
                    f"{table}.{name}: that name is already {taken[plain]}. "
                    "Choose another or, to change that one, spell it the same."
                )
            taken[plain] = f"in [{table}], as {name}"
