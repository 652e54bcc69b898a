"""The suite file: targets that state intent, and grids to watch."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Discriminator, PlainValidator, Tag, create_model

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path, blaming, note_input, read_toml
from ..checks.options import OPTIONS, Options
from ..rules import Character, Rules, RulesLike, load_rules
from ..rules.characters import characters_in, member_of, require_one_meaning
from ..rules.formats import FORMAT_VERSION, up_to_date
from ..rules.loading import DEFAULT, find_rules
from ..rules.models import (
    Count,
    Entries,
    Model,
    Positive,
    ReadOnly,
    Several,
    Version,
    as_a_validator,
    between,
)
from ..rules.schema import one_of
from ..scenes.keywords import BEST, HABIT
from ..sweeps.grid import Grid, require_rows

Direction = Annotated[
    str, one_of(["score", "helper_count", "helper_score", "difficulty"])
]


def _tolerance(value: object) -> float:
    return inputs.chance(value, "It")


class _Axes(Model):
    """The axes of a sweep. The grid checks their values, as it does from Python."""

    action: Any
    name: str = ""
    score: Any = None
    helper_count: Any = None
    helper_score: Any = None
    helpers: Any = None
    difficulty: Any = None
    opponent: Any = None
    max_attempts: Positive | None = None


# Each option is a key that takes any value, and is None unless it is given.
_OPTIONS: dict[str, Any] = dict.fromkeys(OPTIONS, (Any, None))


class Watch(create_model("Options", __base__=_Axes, **_OPTIONS)):  # type: ignore[misc]
    """Those axes, and the options of any question."""

    @property
    def is_empty(self) -> bool:
        axes = (
            self.action,
            self.score,
            self.helper_count,
            self.helper_score,
            self.difficulty,
            self.opponent,
        )
        return [] in axes

    def grid(self, characters: tuple[Character, ...], rules: Rules) -> Grid:
        self._require_no_idle_key()
        scores = _people_axis(self.score, "score", characters)
        opponents = _people_axis(self.opponent, "opponent", characters)
        options = Options.axis({name: getattr(self, name) for name in OPTIONS})
        grid = Grid(
            self.action,
            score=scores,
            helper_count=self.helper_count,
            helper_score=self.helper_score,
            helpers=_people(self.helpers, characters),
            difficulty=self.difficulty,
            opponent=opponents,
            options=options,
        )
        require_rows(grid.rows(rules))
        return grid

    def _require_no_idle_key(self) -> None:
        """With one, the entry would seem to be about a roll that nobody makes."""
        has_helpers = self.helpers or self.helper_count or self.helper_score is not None
        if self.helpers_roll and not has_helpers:
            raise SpacerError(
                "helpers_roll: nobody helps. Add helper_count = 1, or remove "
                "helpers_roll."
            )
        if self.opponent_statistic is not None and self.opponent is None:
            raise SpacerError(
                "opponent_statistic: nobody opposes. Add an opponent, as in "
                "opponent = 12, or remove opponent_statistic."
            )


def _people_axis(given: object, what: str, characters: tuple[Character, ...]) -> object:
    if given is None:
        return None
    return _people(inputs.axis(given, what), characters)


def _people(who: object, characters: tuple[Character, ...]) -> object:
    """The same lists, with the suite's characters in place of their names."""
    if isinstance(who, list):
        return [_people(each, characters) for each in who]
    return member_of(characters, who)


class Target(Watch):
    metric: str = "success"
    at_least: Any = None
    at_most: Any = None
    never_falls_with: Direction | None = None
    never_rises_with: Direction | None = None


class SceneWatch(Model):
    """With `trials` it is sampled, with a fixed seed so that a check never varies."""

    scene: str
    name: str = ""
    settings: Entries[str, Any] = ReadOnly()
    play: Annotated[str, one_of([HABIT, BEST])] = HABIT
    max_attempts: Positive | None = None
    trials: Annotated[int, between(1000, limits.TRIALS)] | None = None
    seed: Count = 1
    is_empty: ClassVar[bool] = False


class SceneTarget(SceneWatch):
    metric: str = "success"
    at_least: Any = None
    at_most: Any = None
    never_falls_with: ClassVar[None] = None
    never_rises_with: ClassVar[None] = None


def _kind(entry: object) -> str:
    return "[scene]" if isinstance(entry, dict) and "scene" in entry else "[check]"


AnyTarget = Annotated[
    Annotated[Target, Tag("[check]")] | Annotated[SceneTarget, Tag("[scene]")],
    Discriminator(_kind),
]
AnyWatch = Annotated[
    Annotated[Watch, Tag("[check]")] | Annotated[SceneWatch, Tag("[scene]")],
    Discriminator(_kind),
]


class SuiteFile(Model):
    format_version: Version = FORMAT_VERSION
    rules: str = DEFAULT
    baseline: str | None = None
    tolerance: Annotated[float, PlainValidator(as_a_validator(_tolerance))] = 1e-9
    characters: Entries[str, Entries[str, Any]] = ReadOnly()
    targets: Several[AnyTarget] = ()
    watch: Several[AnyWatch] = ()


@dataclass(frozen=True)
class Suite:
    """A suite's file, as `load_suite` gives it, and any changes that are on trial."""

    path: Path
    file: SuiteFile
    characters: tuple[Character, ...]
    # Whether the suite or its caller names rules, which are offered to its scenes.
    names_rules: bool
    # Overrides that are on trial in its scenes.
    changes: Mapping[str, Any] = field(default_factory=dict)
    # Those on trial in its rules, in the order made, and the rules before any of them.
    rule_changes: tuple[Mapping[str, Any], ...] = ()
    unchanged_rules: Rules | None = None

    @property
    def entries(self) -> list[AnyWatch]:
        return [*self.file.targets, *self.file.watch]

    @property
    def scene_entries(self) -> list[SceneWatch]:
        return [each for each in self.entries if isinstance(each, SceneWatch)]

    @property
    def has_only_scenes(self) -> bool:
        return bool(self.entries) and len(self.scene_entries) == len(self.entries)

    @property
    def baseline(self) -> Path:
        name = self.file.baseline or f"{self.path.stem}.baseline.csv"
        return self.path.parent / as_path(name, "The baseline")

    @property
    def targets(self) -> list[tuple[str, AnyTarget]]:
        return [
            (each.name or f"target {place}", each)
            for place, each in enumerate(self.file.targets, start=1)
        ]

    @property
    def watches(self) -> list[tuple[str, AnyWatch]]:
        return [
            (each.name or f"watch[{place}]", each)
            for place, each in enumerate(self.file.watch, start=1)
        ]

    def rules(self, instead: RulesLike = None) -> Rules:
        if instead is None:
            with blaming(f"{self.path}: rules"):
                return load_rules(find_rules(self.file.rules, self.path.parent))
        rules = load_rules(instead)
        own = []
        if self.characters:
            # Other rules may be given because the suite's own are gone.
            with suppress(SpacerError):
                own.append(self.rules())
        with blaming(self.path):
            require_one_meaning(self.characters, [*own, rules])
        return rules


def suite_under(source: PathLike | Suite, rules: RulesLike) -> tuple[Suite, Rules]:
    """A suite, and the rules to hold against it: those given, or else its own."""
    suite = load_suite(source)
    # With changes on trial, the rules given are only the suite's own, so changed.
    if rules is not None and not suite.rule_changes:
        suite = replace(suite, names_rules=True)
    return suite, suite.rules(rules)


def load_suite(source: PathLike | Suite) -> Suite:
    """Read a balance suite, to use more than once.

    Args:
        source: The suite's file. A suite that is already loaded is given back.

    Returns:
        A suite, for `check`, `update`, `tune` and `mend`.

    Example:
        >>> import spacer_stats as ss
        >>> suite = ss.balance.load_suite("reports/suite.toml")
        >>> suite.baseline.name
        'baseline.csv'
    """
    if isinstance(source, Suite):
        return source
    path = as_path(source, "A suite")
    with blaming(path):
        file = SuiteFile.read(up_to_date(read_toml(path)))
        suite = Suite(
            path,
            file,
            characters=characters_in(file.characters),
            names_rules="rules" in file.model_fields_set,
        )
        note_input(suite.baseline)
    return suite
