"""What a page says of a scene, to a reader who has not seen its file."""

from collections.abc import Iterable, Sequence

from ...base.words import first_few, number, percent, rough_percent, spoken
from ...chance.metrics import NOTICEABLE
from ...questions.scene_result import SceneResult
from ...questions.scene_tables import DEALT, character_figures
from ...scenes.scene import Scene
from ..cards import Bar, Picture

MOST_NAMED = 3
WORTH_TELLING = NOTICEABLE / 10
# For each kind of finding that has no figure to go by.
TO_TRY = {
    "clever play": "To try: make the scene harder where the best way, below, gains.",
    "idle character": "To try: a step that rolls what {subject} is best at.",
    "false choice": "To try: make that choice easier, or give it a prize of its own.",
    "doomed character": "To try: make {subject} tougher, or spread the harm.",
    "hardly acts": "To try: a step for {subject} to lead, or a move of their own.",
    "hardly matters": "To try: a step that rolls what {subject} is best at.",
    "unused move": "To try: put it above the other moves, or loosen its condition.",
    "one round": "To try: more or tougher fighters on the side that loses.",
    "idle clock": "To try: tighten it, or take it out.",
}


def _chance(run: SceneResult, chance: float) -> str:
    return percent(chance, 1) if run.is_exact else rough_percent(chance)


def its_chance(run: SceneResult) -> str:
    if not any(run.scene.endings.values()):
        name = max(run.endings, key=lambda each: run.endings[each])
        return (
            "No ending of this scene counts as a success. The likeliest is "
            f"{spoken(name)}: {_chance(run, run.endings[name])} of the time."
        )
    who = "The party succeeds" if run.out else "It succeeds"
    words = f"{who} {_chance(run, run.success)} of the time"
    if any(run.out.values()) and run.success:
        words += f", and {_chance(run, run.clean_success)} of the time with nobody out"
    return f"{words}."


def where_it_is_lost(run: SceneResult) -> str:
    if not any(run.scene.endings.values()):
        return ""
    losses = {
        (step, name): run.ends_at(step, name)
        for step in run.scene.script.steps
        for name, is_good in run.scene.endings.items()
        if not is_good
    }
    step, name = max(losses, key=lambda each: losses[each])
    if losses[step, name] < WORTH_TELLING:
        return ""
    return (
        f'The likeliest way to lose is "{spoken(name)}" at {spoken(step)}: '
        f"{_chance(run, losses[step, name])} of the time."
    )


def how_the_party_fares(run: SceneResult) -> str:
    most = max(run.out.values(), default=0)
    if most < WORTH_TELLING or len(run.out) < 2:
        return ""
    text = _chance(run, most)
    names = [name for name, each in run.out.items() if _chance(run, each) == text]
    if len(names) == len(run.out):
        return f"Each of the party ends up out {text} of the time."
    ends = "ends" if len(names) == 1 else "end"
    return (
        f"{first_few(names, MOST_NAMED)} {ends} up out most often: {text} of the time."
    )


def pictures_of_the_party(run: SceneResult) -> list[Picture]:
    pictures = []
    if any(run.out.values()):
        bars = [Bar(name, each, percent(each, 1)) for name, each in run.out.items()]
        pictures.append(Picture("Out at the end", bars, is_bad=True))
    if len(run.out) < 2:
        return pictures
    figures = {each.name: values for each, values in character_figures(run).items()}
    title = "Rolls, helps and moves in a run"
    pictures.append(_picture_of_averages(title, run.out, figures["acts"]))
    dealt = [name for name in figures if name.endswith(DEALT)]
    if dealt:
        track = spoken(dealt[0].removesuffix(DEALT))
        title = f"How much {track} each takes off others"
        pictures.append(_picture_of_averages(title, run.out, figures[dealt[0]]))
    return pictures


def _picture_of_averages(
    title: str, names: Iterable[str], averages: Sequence[float]
) -> Picture:
    """The largest fills the width."""
    largest = max(averages) or 1
    bars = [
        Bar(name, average / largest, number(average, 1))
        for name, average in zip(names, averages, strict=True)
    ]
    return Picture(title, bars)


def outline(scene: Scene) -> list[str]:
    endings = []
    for name, ending in scene.file.endings.items():
        words = spoken(name)
        if ending.good:
            words += " (good)"
        if ending.when:
            words += f" when {ending.when}"
        endings.append(words)
    parts = {
        "Party": ", ".join(member.name for member in scene.party),
        "Steps": ", ".join(map(spoken, scene.script.steps)),
        "Endings": "; ".join(endings),
    }
    sentences = [f"{label}: {text}." for label, text in parts.items() if text]
    if scene.script.has_choices:
        sentences.append(
            "The players go by habit: they take the first open choice, and send the "
            "team likeliest to succeed."
        )
    if scene.script.fights:
        sentences.append("In a fight, each makes the first move that is open.")
    return sentences
