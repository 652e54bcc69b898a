"""A scene cut down to the one fight that its `only` names."""

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import blaming
from .rows import Way
from .schema import Ending, SceneFile

WON = "won"


def with_only_a_fight(file: SceneFile) -> SceneFile:
    """Winning it ends as `won`. The other steps stay, so that their names are known."""
    if file.only is None:
        return file
    name = _fight_named(file)
    known = {inputs.plain_name(each): each for each in file.endings}
    won = known.get(WON, WON)
    ending = file.endings.get(won, Ending.read({})).model_copy(update={"good": True})
    fight = file.steps[name].model_copy(update={"next": (Way.read({"to": won}),)})
    changes = {
        "only": name,
        "steps": {**file.steps, name: fight},
        "endings": {**file.endings, won: ending},
    }
    return file.model_copy(update=changes)


def _fight_named(file: SceneFile) -> str:
    fights = [name for name, step in file.steps.items() if step.fight]
    with blaming("only"):
        if not fights:
            raise SpacerError("it names a fight to play alone, and there is none.")
        return inputs.named(file.only, fights, "fight")
