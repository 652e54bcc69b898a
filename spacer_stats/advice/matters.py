"""What matters in a scene: the change in success from each small change to it."""

from typing import Any

import numpy as np
import pandas as pd

from ..base.files import PathLike
from ..base.words import counted, first_few, listed, number, percent
from ..chance.intervals import Measured
from ..chance.metrics import POINTS, SUCCESS, Metric
from ..questions.play_scene import Manner
from ..questions.scene_result import SceneResult
from ..questions.table import NOTE, UNSAID, Table, table_of
from ..rules import RulesLike
from ..scenes.loading import PartyLike, load_scene
from ..scenes.scene import Scene
from ..sweeps.measure import Columns, without_rounding
from ..sweeps.notes import Noted, notes_of_some, row_notes, shared_notes
from .nudges import Nudge, nudges
from .weighing import Tried, weighed

CHANGE_IN_SUCCESS = Metric(
    "gain", POINTS, more_is_better=True, heading="Change in success"
)
# In a sampled table: the rows that cannot be told from no change.
COULD_BE_LUCK = "could_be_luck"
MOST_NAMED = 3


def what_matters(
    scene: PathLike | Scene,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    **playing: Any,
) -> Table:
    """Try small changes to a scene, to see which move its chance of success most.

    It tries each step a point easier and harder, each fight with one foe more and
    fewer, each score that is rolled at its next modifier, each track that the rolls
    read, each counter's start, and the party without each member.

    Args:
        scene: The scene's file, or a `Scene` from `load_scene`.
        rules: A rule set in place of the scene's own.
        party: A party's file, or a list of characters, in place of the scene's own.
        **playing: `play`, `max_attempts`, `trials`, `precision`, `seed`, `threads`
            and `exact`, as in `play_scene`. `trials` is the most that one change gets.

    Returns:
        A table with a row for each `change`, the largest `gain` or loss first, and the
        scene's `success` with that change. Give a row's `settings` to `load_scene` to
        make it. `plots.what_matters(table)` draws it.

        It is exact unless you give `trials` or `precision`, or the scene is too large.
        Sampled, each gain lies between `gain_low` and `gain_high`, and those that
        `could_be_luck` come last, in no order.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.what_matters("reports/scenes/death_saves.toml")
        >>> table[["change", "gain"]].head(2).round(2)
                                       change  gain
        0  Failures starts at 1 in place of 0 -0.18
        1     Saves starts at 1 in place of 0  0.14
    """
    how = Manner.of(**playing)
    before = how.result(load_scene(scene, rules=rules, party=party))
    return matters_among(list(nudges(before.scene)), before, how)


def matters_among(some: list[Nudge], before: SceneResult, how: Manner) -> Table:
    tried, refused = weighed(before, some, how)
    old = before.measured
    unclear = [each for each in tried if _could_be_luck(each.success, old)]
    clear = [each for each in tried if each not in unclear]
    clear.sort(key=lambda each: -round(abs(each.success.chance - old.chance), 12))
    # To rank the unclear would be to rank luck.
    rows = clear + unclear

    noted = [Noted(f'"{each.nudge.words}"', each.notes) for each in rows]
    own = before.notes_on_play
    shared = shared_notes([Noted("no change", own), *noted])
    notes = [f"As it stands, it succeeds {percent(old.chance)} of the time."]
    notes += [_on_the_unclear(unclear, old), how.note, *shared]
    notes += [f"As it stands: {note}" for note in own if note not in shared]
    notes += notes_of_some(noted, own)
    if before.cut_off or any(each.is_cut_off for each in rows):
        notes.append(how.cut_off_note)
    notes.append(_on_the_refused(refused))
    about = {
        "scene": before.scene.name,
        "rules": before.rules.name,
        "criticals": before.criticals,
        NOTE: " ".join(filter(None, notes)),
    }
    return _table(before, rows, how, row_notes(noted, shared) | about)


def told_from_nothing(table: pd.DataFrame) -> pd.DataFrame:
    """The rows to show. The table's note has a line for the others."""
    if COULD_BE_LUCK not in table:
        return table
    shown = table[~table[COULD_BE_LUCK].eq(True)]
    if shown.empty and not table.empty:
        texts = table.iloc[0].reindex(["scene", "rules", NOTE]).dropna()
        shown.attrs[UNSAID] = texts.to_dict()
    return shown


def _could_be_luck(new: Measured, old: Measured) -> bool:
    return bool(new.trials or old.trials) and not new.differs_from(old)


def _on_the_unclear(unclear: list[Tried], old: Measured) -> str:
    if not unclear:
        return ""
    most = max(max(map(abs, each.success.change_from(old))) for each in unclear)
    names = first_few([f'"{each.nudge.words}"' for each in unclear], MOST_NAMED)
    return (
        f"{counted(len(unclear), 'change')} could not be told from no change at all: "
        f"{names}. None does more than about {number(100 * most, 1)} points."
    )


def _on_the_refused(refused: list[Nudge]) -> str:
    if not refused:
        return ""
    names = listed([f'"{nudge.words}"' for nudge in refused])
    return f"Not tried, because it cannot be played so: {names}."


def _table(
    before: SceneResult, rows: list[Tried], how: Manner, about: Columns
) -> Table:
    old = before.measured
    trials = [each.success.trials for each in rows]
    sampling = before.sampling or (how.fallback if any(trials) else None)
    success = np.array([each.success.chance for each in rows])
    columns: Columns = {
        "change": [each.nudge.words for each in rows],
        "gain": without_rounding(success - old.chance),
    }
    if sampling:
        bounds = [each.success.change_from(old) for each in rows]
        columns["gain_low"] = np.array([low for low, _ in bounds])
        columns["gain_high"] = np.array([high for _, high in bounds])
        columns[COULD_BE_LUCK] = [_could_be_luck(each.success, old) for each in rows]
    columns["success"] = success
    columns["kind"] = [each.nudge.kind for each in rows]
    columns["settings"] = [each.nudge.settings for each in rows]
    table = table_of([CHANGE_IN_SUCCESS, SUCCESS], columns, about, sampling=sampling)
    if sampling:
        table["trials"] = pd.array(trials, dtype="Int64")
    return table
