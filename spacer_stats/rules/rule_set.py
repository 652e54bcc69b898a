"""A loaded rule set, and what follows directly from its settings."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from ..base import inputs, limits
from ..base.errors import SpacerError, unknown
from ..base.words import spoken
from ..chance.degrees import OR_BETTER, OR_WORSE
from ..chance.dice import Dice
from .models import as_settings, merged_settings
from .schema import COMATOSE, GROUP_MODES, Action, Settings

# The settings that move no figure.
NOT_OF_THE_GAME = ("name", "format_version", "intended")


class Rules(Settings):
    """A game's rules, checked and read-only. Get them from `load_rules`.

    Any question takes them as `rules=`. Each setting of the rules file is an
    attribute, such as `name`, `statistics`, `difficulties`, `assistance` and `actions`.
    To change one, ask `load_rules` for a changed copy.

    Example:
        >>> import spacer_stats as ss
        >>> rules = ss.load_rules("spacer")
        >>> rules.difficulties["red"]
        15
        >>> print(rules.modifier_by_score[14])
        d6
        >>> gentler = ss.load_rules(rules, {"assistance.difficulty_per_helper": 8})
        >>> gentler.changes_from(rules)
        [('assistance.difficulty_per_helper', 10, 8)]
    """

    _parent: "Rules | None" = None
    _is_shipped: bool = False

    # Where it comes from

    @property
    def parent(self) -> "Rules | None":
        """The rule set that this one extends or overrides."""
        return self._parent

    @property
    def shipped_ancestor(self) -> "Rules | None":
        """The nearest shipped rule set that this one is or extends, if any."""
        if self._is_shipped:
            return self
        if self._parent:
            return self._parent.shipped_ancestor
        return None

    @property
    def origin(self) -> str | None:
        """The name of the shipped rule set that this goes back to at last, if any."""
        if self._parent:
            return self._parent.origin
        if self._is_shipped:
            return self.name
        return None

    # Scores and difficulties

    @cached_property
    def scores(self) -> range:
        """Every score that has a modifier, lowest first."""
        return range(min(self.modifiers), max(self.modifiers) + 1)

    @cached_property
    def modifier_by_score(self) -> dict[int, Dice]:
        """Each score's modifier. The file gives only the score at which each starts."""
        by_score: dict[int, Dice] = {}
        for score in self.scores:
            if score in self.modifiers:
                by_score[score] = self.modifiers[score]
            else:
                by_score[score] = by_score[score - 1]
        return by_score

    @property
    def first_scores(self) -> list[int]:
        """The scores whose modifier is not that of the score below."""
        dice = self.modifier_by_score
        return [score for score in self.scores if dice[score] != dice.get(score - 1)]

    @property
    def distinct_scores(self) -> list[int]:
        """The lowest score for each different modifier."""
        lowest: dict[Dice, int] = {}
        for score, modifier in self.modifier_by_score.items():
            lowest.setdefault(modifier, score)
        return list(lowest.values())

    def is_too_low(self, score: float) -> bool:
        """Whether a character with this score can neither act nor help."""
        return score <= 0 and score < self.scores[0]

    @property
    def knows_comatose(self) -> bool:
        """Whether the game has that word for someone whose score is too low."""
        return COMATOSE in map(inputs.plain_name, self.conditions)

    @property
    def zero_is_comatose(self) -> bool:
        """Whether a score of 0 is too low, and the game has that word for it."""
        return self.knows_comatose and self.is_too_low(0)

    def difficulty(self, value: object) -> int:
        """A difficulty as a number, whether it is given as one or by its name."""
        is_a_name = isinstance(value, str) and not inputs.looks_like_number(value)
        if not is_a_name:
            return inputs.whole(value, "The difficulty")
        try:
            name = inputs.named(value, self.difficulties, "difficulty")
        except SpacerError:
            choices = [*self.difficulties, "any whole number"]
            raise unknown("difficulty", value, choices) from None
        return self.difficulties[name]

    # Degrees and criticals

    @cached_property
    def naturals(self) -> tuple[int, int]:
        """A natural is low at the first or less, and high at the second or more."""
        if not self.base_die.terms:
            return -1, 1  # with no base die the natural is 0, which is neither
        low = self.criticals.natural_low
        if low is None:
            low = self.base_die.lowest
        high = self.criticals.natural_high
        if high is None:
            _, high = self.base_die.unexploded_bounds
        return low, high

    @cached_property
    def natural_reading(self) -> str:
        """With no base die there is no natural, whatever the criticals say of one."""
        return self.criticals.naturals if self.base_die.terms else "ignore"

    def degree_title(self, degree: str) -> str:
        """What this game calls a degree, such as "critical_success"."""
        return getattr(self.degrees, degree, None) or spoken(degree)

    @property
    def chance_titles(self) -> dict[str, str]:
        """The designer's own titles for a curve's chances."""
        if not self.degrees:
            return {}
        titles = {degree: title for degree, title in self.degrees if title}
        for degree, or_beyond in (("success", OR_BETTER), ("failure", OR_WORSE)):
            if degree not in titles:
                continue
            titles[f"plain_{degree}"] = titles[degree]
            # The chance of a success or a failure includes that of its critical.
            if f"critical_{degree}" in self.critical_degrees:
                titles[degree] += or_beyond
        return titles

    @property
    def critical_degrees(self) -> list[str]:
        """The criticals that can be rolled at all, the better first."""
        naturals_count = self.natural_reading != "ignore"
        degrees = []
        if self.criticals.success_margin or naturals_count:
            degrees.append("critical_success")
        if self.criticals.failure_margin or naturals_count:
            degrees.append("critical_failure")
        return degrees

    # Checks

    @cached_property
    def check_names(self) -> list[str]:
        """All that can be rolled: the statistics, and then the named checks."""
        return [*self.statistics, *self.checks]

    @cached_property
    def skills(self) -> dict[str, int]:
        """The checks in which a character can have a level, and the highest of each."""
        return {
            name: check.skill_levels
            for name, check in self.checks.items()
            if check.skill_levels
        }

    def parts_of(self, check: str) -> list[str]:
        """A check, then every check and statistic that it may roll."""
        parts = [check]
        if check in self.checks:
            for name in self.checks[check].rolls:
                parts += self.parts_of(name)
        return parts

    def choices_in(self, check: str) -> list[str]:
        """What a caller may pick to roll for this check."""
        rule = self.checks.get(check)
        if rule is None:
            return [check]
        if rule.use == "best":
            return self.parts_of(check)
        choices = [check]
        for name in rule.rolls:
            inner = self.choices_in(name)
            # One part of a sum is no choice, since the rest is rolled too.
            if len(rule.rolls) == 1 or self._has_choice(inner):
                choices += inner
        return choices

    def _has_choice(self, names: list[str]) -> bool:
        return any(
            self.checks[name].use == "best" for name in names if name in self.checks
        )

    # Actions

    @cached_property
    def _askable(self) -> list[str]:
        return [*self.actions, *self.check_names]

    def action(self, name: object) -> tuple[str, Action]:
        """An action's proper name, and the action.

        A plain check counts as an action that has no consequences.
        """
        key = inputs.named(name, self._askable, "action or statistic")
        return key, self.actions.get(key) or _plain_check(key)

    def title(self, key: str) -> str:
        """What to call an action or a check, such as "Lift" or "Strength check"."""
        if key in self.actions:
            return self.actions[key].name or spoken(key).title()
        name = self.statistics.get(key) or spoken(key).capitalize()
        return f"{name} check"

    @cached_property
    def _by_action(self) -> dict[str, "Rules"]:
        """What `for_action` has worked out so far."""
        return {}

    def for_action(self, key: str) -> "Rules":
        """These rules, with an action's own assistance and criticals laid over them."""
        action = self.actions.get(key)
        if not action or (action.assistance is None and action.criticals is None):
            return self
        if key not in self._by_action:
            self._by_action[key] = self._with_tables_of(action)
        return self._by_action[key]

    def _with_tables_of(self, action: Action) -> "Rules":
        own = {}
        if action.assistance is not None:
            own["assistance"] = action.assistance
        if action.criticals is not None:
            own["criticals"] = action.criticals
        rules = Rules.read(merged_settings(self.settings(), as_settings(own)))
        rules._parent = self
        # These are one action's rules already, so nothing more is laid over them.
        for key in self.actions:
            rules._by_action[key] = rules
        return rules

    # Help

    def most_helpers(self, key: str, wanted: int = limits.HELPERS) -> int:
        """How many may help with an action: as many as are wanted, or are allowed."""
        assistance = self.for_action(key).assistance
        if not assistance:
            return 0
        action = self.actions.get(key)
        if action and not action.takes_help:
            return 0
        check = action.check if action else key
        if assistance.mode not in GROUP_MODES and not self.takes_help(check):
            return 0
        if assistance.max_helpers is None:
            return wanted
        return min(wanted, assistance.max_helpers)

    def takes_help(self, check: str) -> bool:
        """A check takes help, unless it or a check that it rolls says otherwise."""
        for part in self.parts_of(check):
            if part in self.checks and self.checks[part].takes_help is False:
                return False
        return True

    def helper_scores(self, key: str, scores: Iterable[int]) -> list[int]:
        """Those of these scores with which one may help with an action."""
        assistance = self.for_action(key).assistance
        if not assistance or not self.most_helpers(key):
            return []
        least = assistance.min_helper_score
        return [score for score in scores if least is None or score >= least]

    # Effects

    @cached_property
    def effect_names(self) -> list[str]:
        """Each effect once: those that are declared, then those that actions add."""
        names = list(self.effects)
        for action in self.actions.values():
            names += action.effect_names
        return list(dict.fromkeys(names))

    @property
    def sheet_names(self) -> list[str]:
        """The values on a character's sheet, which an effect may read or lower."""
        return [*self.statistics, *self.skills, *self.conditions, "size"]

    @property
    def reads_size(self) -> bool:
        """Whether a character's size bears on any effect or check."""
        if any(action.reads_size for action in self.actions.values()):
            return True
        return any(check.adds_size for check in self.checks.values())

    def lowered_by(self, effect: str) -> str | None:
        """The value on a sheet that an effect lowers. A scene's track is not on one."""
        kind = self.effects.get(effect)
        if not kind or not kind.lowers:
            return None
        names = {inputs.plain_name(name): name for name in self.sheet_names}
        return names.get(inputs.plain_name(kind.lowers))

    # As a whole

    def settings(self) -> dict[str, Any]:
        """Every setting, as a rules file would give it."""
        settings: dict[str, Any] = as_settings(self.model_dump(exclude_none=True))
        return settings

    def changes_from(self, old: "Rules") -> list[tuple[str, Any, Any]]:
        """Each setting that differs, as (dotted key, old value, new value).

        A value is None where that rule set has no such setting. The name, the format
        and what is `intended` are no part of the game, and are left out.
        """
        changes = []
        for key, was, now in _changes_in(old.settings(), self.settings()):
            if key not in NOT_OF_THE_GAME:
                changes.append((key, was, now))
        return changes

    def renamed(self, name: str) -> "Rules":
        """The same rules under another name."""
        copy = self.model_copy(update={"name": name})
        vars(copy).pop("_by_action", None)  # those still have the old name
        if self._is_shipped:
            copy._parent = self
            copy._is_shipped = False
        return copy

    def __repr__(self) -> str:
        return f"<Rules {self.name!r}>"

    def __str__(self) -> str:
        return self.name


@lru_cache(maxsize=256)
def _plain_check(key: str) -> Action:
    return Action.model_construct(check=key, frames=0)


def _changes_in(
    old: dict[str, Any], new: dict[str, Any], prefix: str = ""
) -> Iterator[tuple[str, object, object]]:
    for name in old | new:
        key = prefix + name
        was = old.get(name)
        now = new.get(name)
        # A table that was empty, or is now, counts as one change.
        if isinstance(was, dict) and isinstance(now, dict) and was and now:
            yield from _changes_in(was, now, prefix=f"{key}.")
        elif was != now:
            yield key, was, now
