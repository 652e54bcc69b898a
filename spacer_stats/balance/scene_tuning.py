"""Searching for the settings that give a scene a wanted chance."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import PathLike
from ..base.words import percent
from ..chance.degrees import Floats
from ..chance.metrics import POINTS, Metric
from ..checks.consequences import MAX_ATTEMPTS
from ..questions.play_scene import Manner
from ..questions.reading import distinct
from ..questions.table import NOTE, Table, with_figure
from ..rules import RulesLike
from ..scenes.loading import PartyLike, load_scene
from ..scenes.scene import Scene
from ..sweeps.measure import without_rounding
from ..sweeps.scenarios import CUT_OFF
from ..sweeps.scenes import SceneRow, swept


def tune_scene(
    scene: PathLike | Scene,
    settings: Mapping[str, Any],
    success: float | str | None,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    **playing: Any,
) -> Table:
    """The table of `sweep_scene`, with the rows nearest to `success` first."""
    if success is None:
        raise SpacerError(
            "Say what chance the scene should have, as in "
            'success="75%" (--success 75%).'
        )
    wanted = inputs.chance(success, "success")
    loaded = load_scene(scene, rules=rules, party=party)
    table, rows = swept(loaded, settings, **playing)
    off_by = without_rounding(table["success"] - wanted)

    notes = _order_notes(rows, wanted) + distinct(table, NOTE)
    if (table["unresolved"] > CUT_OFF).any():
        how = Manner.of(max_attempts=playing.get("max_attempts", MAX_ATTEMPTS))
        notes.append(how.cut_off_note)
    else:
        notes += _out_of_reach_notes(rows, off_by, wanted)

    after_success = len(settings) + 1
    table = with_figure(table, Metric("off_by", POINTS), off_by, after_success)
    table[NOTE] = " ".join(notes)

    # A scene that nobody plays is no answer, however near its figure is.
    is_unplayed = [row.ends_at_once for row in rows]
    distance = abs(off_by).round(12)
    order = np.lexsort((distance, is_unplayed))  # which sorts by its last key first
    return table.take(order).reset_index(drop=True)


def _order_notes(rows: list[SceneRow], wanted: float) -> list[str]:
    if all(row.ends_at_once for row in rows):
        return [
            "No value tried is an answer, because with each the scene ends before "
            "play starts."
        ]
    notes = [f"The nearest to {percent(wanted)} come first."]
    if any(row.ends_at_once for row in rows):
        notes.append("Those with which it ends before play starts come last.")
    return notes


def _out_of_reach_notes(
    rows: list[SceneRow], off_by: Floats, wanted: float
) -> list[str]:
    """A warning if all that was played falls on one side of the wanted chance."""
    is_played = [not row.ends_at_once for row in rows]
    if not any(is_played):
        return []
    if (off_by[is_played] > 0).all():
        side = "more"
    elif (off_by[is_played] < 0).all():
        side = "less"
    else:
        return []
    which = "value" if all(is_played) else "other value"
    return [f"Every {which} tried gives {side} than {percent(wanted)}."]
