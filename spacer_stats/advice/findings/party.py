"""Findings on the characters in a scene: who is doomed, and who has little part."""

from collections.abc import Iterator, Sequence

from ...base.words import apart, number, percent
from ...questions.play_scene import Manner
from ...questions.scene_result import SceneResult
from ...questions.scene_tables import ACTS, character_figures
from ..nudges import could_stay_home, without
from ..weighing import played_with
from .evidence import NEARLY_ALWAYS, Finding

# Of what the others do, on average.
HARDLY_ANY = 0.2
# A change in success.
HARDLY_MATTERS = 0.02
# Outside this, the outcome is all but settled, whoever plays.
IN_DOUBT = (0.05, 0.95)
OF_LITTLE_PART = ("idle character", "hardly acts")


def doomed(run: SceneResult, by_habit: str) -> Iterator[Finding]:
    for name, chance in run.out.items():
        if chance >= NEARLY_ALWAYS:
            sentence = (
                f"{name} nearly always ends up out: "
                f"in {percent(chance, 1)} of runs{by_habit}."
            )
            yield Finding("medium", "doomed character", name, sentence, size=chance)


def hardly_acting(
    run: SceneResult, by_habit: str, earlier: Sequence[Finding]
) -> Iterator[Finding]:
    names = list(run.out)
    if len(names) < 2:
        return
    acts = dict(zip(names, character_figures(run)[ACTS], strict=True))
    for name in _not_yet_named(names, earlier):
        others = (sum(acts.values()) - acts[name]) / (len(names) - 1)
        if others < 1 or acts[name] >= HARDLY_ANY * others:
            continue
        the_rest = "the other acts" if len(names) == 2 else "each of the others acts"
        sentence = (
            f"{name} hardly acts{by_habit}: {_times(acts[name])} a run on average, "
            f"where {the_rest} {_times(others)}. To act is to lead a roll, to help or "
            "to make a move."
        )
        yield Finding("medium", "hardly acts", name, sentence)


def _times(count: float) -> str:
    figure = number(count, 1)
    return "once" if figure == "1" else f"{figure} times"


def hardly_mattering(
    run: SceneResult, how: Manner, by_habit: str, earlier: Sequence[Finding]
) -> Iterator[Finding]:
    names = list(run.out)
    low, high = IN_DOUBT
    if len(names) < 2 or not low <= run.success <= high:
        return
    unnamed = _not_yet_named(could_stay_home(run.scene), earlier)
    found = []
    for name in unnamed:
        after = played_with(without(run.scene, name), run, how)
        if after is None:
            continue
        if max(map(abs, after.measured.change_from(run.measured))) < HARDLY_MATTERS:
            found.append(_hardly_matters(name, run, after, by_habit))
    # Where that holds of most of the party, it is no fault of any one of them.
    if 2 * len(found) <= len(names):
        yield from found


def _hardly_matters(
    name: str, run: SceneResult, after: SceneResult, by_habit: str
) -> Finding:
    if run.is_exact and after.is_exact:
        chances = (round(run.success, 9), round(after.success, 9))
        with_them, without_them = apart(*chances, decimals=1)
    else:
        with_them = percent(run.success, 1)
        without_them = percent(after.success, 1)
    sentence = (
        f"{name} hardly matters: the party succeeds{by_habit} {with_them} of the time "
        f"with {name}, and {without_them} without."
    )
    return Finding("low", "hardly matters", name, sentence)


def _not_yet_named(names: Sequence[str], earlier: Sequence[Finding]) -> list[str]:
    named = {each.subject for each in earlier if each.kind in OF_LITTLE_PART}
    return [name for name in names if name not in named]
