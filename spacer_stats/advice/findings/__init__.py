"""The balance problems of a rule set or a scene, told in plain sentences."""

from typing import Any, cast

import pandas as pd

from ...base.errors import SpacerError
from ...base.files import PathLike
from ...chance.metrics import Metric
from ...engines.sampling import Sampling
from ...questions.play_scene import Manner
from ...questions.table import NOTE, Table, provenance, table_of
from ...rules import Rules, RulesLike, load_rules
from ...scenes.loading import PartyLike, is_a_scene, load_scene
from ...scenes.scene import Scene
from . import actions, assistance, scores
from .evidence import Finding, by_severity
from .intended import Heeded, heed
from .scenes import SCENE_KINDS, SceneSearch

SEARCHES = {
    "backward step": scores.backward_steps,
    "empty step": scores.empty_steps,
    "uneven steps": scores.uneven_steps,
    "idle scores": scores.idle_scores,
    "crowds win": assistance.crowds,
    "help hurts": assistance.harmful_help,
    "criticals swell": assistance.swelling,
    "loophole": actions.loopholes,
    "never succeeds": actions.endless_tries,
}


def findings(
    rules: RulesLike | Scene = None,
    *,
    scene: PathLike | Scene | None = None,
    **more: Any,
) -> Table:
    """The balance problems of a rule set or of a scene, in plain sentences.

    Args:
        rules: A rule set: its name, its file, or one from `load_rules`. Or a scene,
            to find the problems of that scene under its own rules.
        scene: A scene's file, or a `Scene`, to play under `rules`.
        **more: For a scene only: `party`, `max_attempts`, `trials`, `precision`,
            `seed`, `threads` and `exact`, as in `play_scene`.

    Returns:
        A table with a row for each problem, the most serious first: its `severity`
        (high, medium or low), `kind` and `subject`, and the `finding` in a sentence.
        `size` is the chance that is at stake. Those that the rules or the scene call
        `intended` are left out, and named in the `note`. `plots.findings(table)`
        draws it.

    Example:
        >>> import spacer_stats as ss
        >>> ss.findings("spacer")[["severity", "kind"]].head(2)
          severity            kind
        0     high        loophole
        1     high  never succeeds
    """
    if scene is not None:
        return scene_findings(scene, rules=cast(RulesLike, rules), **more)
    if is_a_scene(rules):
        return scene_findings(cast(PathLike | Scene, rules), **more)
    if more:
        raise SpacerError(
            f"{next(iter(more))} goes with a scene. "
            "The findings of a rule set take only the rules."
        )
    return rules_findings(cast(RulesLike, rules))


def rules_findings(rules: RulesLike) -> Table:
    rules = load_rules(rules)
    heeded = heeded_findings(rules)
    about = provenance(rules)
    if heeded.note:
        about[NOTE] = heeded.note
    return findings_table(heeded.unintended, about)


def scene_findings(
    scene: PathLike | Scene,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    **playing: Any,
) -> Table:
    loaded = load_scene(scene, rules=rules, party=party)
    how = Manner.of(**playing)
    search = SceneSearch(loaded, how)
    heeded = heed(loaded.file.intended, search.everything(), SCENE_KINDS)
    about = search.about(heeded)
    return findings_table(heeded.unintended, about, search.habit.sampling)


class RulesSearch:
    """The findings of one rule set. Each kind is looked for once, when first asked."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._by_kind: dict[str, list[Finding]] = {}

    def of_kind(self, kind: str) -> list[Finding]:
        if kind not in self._by_kind:
            search = SEARCHES[kind]
            self._by_kind[kind] = list(search(self.rules))
        return self._by_kind[kind]

    def everything(self) -> list[Finding]:
        """The most serious first, with trouble that is too slight to list as well."""
        found = []
        for kind in SEARCHES:
            found += self.of_kind(kind)
        return by_severity(found)

    def heeded(self) -> Heeded:
        """All that it finds, parted by what these rules say is intended."""
        return heed(self.rules.intended, self.everything(), SEARCHES)


def search_rules(rules: Rules) -> list[Finding]:
    return RulesSearch(rules).everything()


def heeded_findings(rules: Rules) -> Heeded:
    return RulesSearch(rules).heeded()


def findings_table(
    found: list[Finding], about: dict[str, str], sampling: Sampling | None = None
) -> Table:
    rows = [
        (each.severity, each.kind, each.subject, each.sentence, each.size)
        for each in by_severity(found)
        if not each.is_slight
    ]
    names = ["severity", "kind", "subject", "finding", "size"]
    table = pd.DataFrame(rows, columns=names).astype({"size": float})
    columns = {name: table[name] for name in names}
    return table_of([Metric("size")], columns, about, sampling=sampling)
