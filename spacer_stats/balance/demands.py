"""What a suite asks of a mend: to keep the targets that are met, and meet the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..advice.findings.evidence import Finding
from ..advice.mends.figures import Reach
from ..advice.mends.levers import Proposal
from ..base.errors import SpacerError
from ..base.inputs import plain_name
from ..rules import Rules
from ..rules.settings import written
from .on_trial import with_rule_changes
from .scenes import is_of_the_game, scene_of
from .suite import SceneTarget, Suite, Target
from .targets import Miss, Verdict, judge
from .teams import allowed_lineups, helpers_asked

MISSED_TARGET = "missed target"


class Demands:
    """A suite's targets, by name. Each is judged once under any list of changes."""

    def __init__(self, suite: Suite, rules: Rules) -> None:
        if not suite.targets:
            raise SpacerError(f"{suite.path} has no targets for a mend to keep.")
        self.suite = suite
        self.rules = rules
        self.targets = dict(zip(_names_apart(suite), suite.file.targets, strict=True))
        self.at_first = {
            name: judge(name, target, suite, rules)
            for name, target in self.targets.items()
        }
        unchanged = _as_text(())
        self._changed = {unchanged: (suite, rules)}
        self._verdicts = {
            (name, unchanged): each for name, each in self.at_first.items()
        }

    def verdict(self, name: str, changes: Sequence[Proposal] = ()) -> Verdict:
        text = _as_text(changes)
        if (name, text) not in self._verdicts:
            try:
                if text not in self._changed:
                    self._changed[text] = self._under(changes)
                verdict = judge(name, self.targets[name], *self._changed[text])
            except SpacerError as error:  # such as a scenario that is now forbidden
                verdict = Verdict(name, [Miss(float("inf"), str(error))])
            self._verdicts[name, text] = verdict
        return self._verdicts[name, text]

    def _under(self, changes: Sequence[Proposal]) -> tuple[Suite, Rules]:
        suite = self.suite
        rules = self.rules
        for change in changes:
            suite, rules = with_rule_changes(suite, rules, change.settings)
        return suite, rules

    def met(self, changes: Sequence[Proposal] = ()) -> list[str]:
        return [name for name in self.targets if self.verdict(name, changes).passed]

    def keeps(self, names: Iterable[str], changes: Sequence[Proposal]) -> bool:
        # A scene takes longer to judge, so it goes last.
        in_order = sorted(names, key=self.is_of_a_scene)
        return all(self.verdict(name, changes).passed for name in in_order)

    def is_of_a_scene(self, name: str) -> bool:
        return isinstance(self.targets[name], SceneTarget)

    def as_a_finding(self, name: str, changes: Sequence[Proposal] = ()) -> Finding:
        """A missed target. The designer asked for it, so nothing is more serious."""
        worst = self.verdict(name, changes).misses[0]
        sentence = f'The target "{name}" is missed. {worst.text}'
        return Finding("high", MISSED_TARGET, name, sentence)

    def reach(self, name: str) -> Reach | None:
        """None for a scene of another game, which no change to these rules reaches."""
        target = self.targets[name]
        if isinstance(target, SceneTarget):
            return _reach_of_scene(target, self.suite, self.rules)
        return _reach_of_grid(target, self.suite, self.rules)


def _as_text(changes: Sequence[Proposal]) -> str:
    """Settings are dicts, which cannot be keys themselves."""
    return written([change.settings for change in changes])


def _names_apart(suite: Suite) -> list[str]:
    """Two targets may share a name."""
    counts = Counter(name for name, _ in suite.targets)
    return [
        name if counts[name] == 1 else f"{name} (target {place})"
        for place, (name, _) in enumerate(suite.targets, start=1)
    ]


def _reach_of_scene(target: SceneTarget, suite: Suite, rules: Rules) -> Reach | None:
    scene = scene_of(target, suite, rules)
    if not is_of_the_game(scene, suite, rules):
        return None
    rolled = {each.action_key for each in scene.script.rolled}
    return Reach(
        actions=[key for key in rules.actions if key in rolled],
        difficulties=list(rules.difficulties),
        scores=rules.scores,
        has_helpers=any(step.helpers for step in scene.script.steps.values()),
    )


def _reach_of_grid(target: Target, suite: Suite, rules: Rules) -> Reach:
    lineups = []
    if not target.is_empty:
        lineups = allowed_lineups(target.grid(suite.characters, rules), rules)
    rolled = {lineup.check.situation.key for lineup in lineups}
    actions = [key for key in rules.actions if key in rolled]

    asked: list[object] = [rules.actions[key].difficulty for key in actions]
    scores = set()
    for lineup in lineups:
        asked += lineup.labels
        for roller in lineup.check.participants:
            scores |= {part.score for part in roller.parts if part.score is not None}
    named = {plain_name(each) for each in asked if isinstance(each, str)}
    return Reach(
        actions,
        difficulties=[name for name in rules.difficulties if plain_name(name) in named],
        scores=scores,
        has_helpers=any(map(helpers_asked, lineups)),
        is_about_help=all(map(helpers_asked, lineups)),
    )
