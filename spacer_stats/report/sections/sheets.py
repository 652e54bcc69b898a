"""The party's sheets: whole in a file, and on the page only what says something."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...base.words import listed, spoken
from ...engines.runs import Column
from ...questions.table import NOTE
from ...rules import Character, Rules
from ...scenes.scene import Scene
from ..document import Report

# Each column's cells, one for each member of the party.
Cells = dict[str, list[Any]]


def sheets(
    report: Report, party: Sequence[Character], rules: Rules, scenes: Sequence[Scene]
) -> None:
    whole = _whole(party, rules)
    cells: Cells = {name: list(whole[name]) for name in ("name", *rules.statistics)}
    if rules.reads_size and whole["size"].any():
        cells["size"] = list(whole["size"])
    tracks = _tracks(party, scenes, taken=list(whole.columns))
    cells |= tracks
    texts = {
        "skill_levels": [_skill_levels(member, rules) for member in party],
        "conditions": list(map(spoken, whole["conditions"])),
    }
    cells |= {name: column for name, column in texts.items() if any(column)}

    table = pd.DataFrame(cells)
    notes = []
    if "skill_levels" in cells:
        notes.append("A skill that is not listed is at level 0.")
    if tracks:
        notes.append(f"A scene starts with the {listed(map(spoken, tracks))} shown.")
    table[NOTE] = " ".join(notes)
    report.text("Their sheets:").table(table, "party in brief", columns=list(cells))
    report.data(whole, "party")


def _whole(party: Sequence[Character], rules: Rules) -> pd.DataFrame:
    rows = []
    for member in party:
        sheet = {"name": member.name, **member.sheet(rules)}
        if rules.reads_size:
            sheet["size"] = member.size
        rows.append(sheet)
    # Under a bare heading, a skill's level could be taken for its total.
    levels = {name: f"{name}_level" for name in rules.skills}
    table = pd.DataFrame(rows).rename(columns=levels)
    table["conditions"] = [", ".join(sorted(member.conditions)) for member in party]
    return table


def _skill_levels(member: Character, rules: Rules) -> str:
    """Most are 0, and a column for each would not fit on paper."""
    sheet = member.sheet(rules)
    trained = [name for name in rules.skills if sheet[name]]
    return ", ".join(f"{spoken(name)} {sheet[name]}" for name in trained)


def _tracks(
    party: Sequence[Character], scenes: Sequence[Scene], taken: list[str]
) -> Cells:
    """Where scenes differ on a track, each has a column of its own."""
    by_track: dict[str, Cells] = {}
    for scene in scenes:
        for track in scene.file.tracks:
            starts = [_start(member, track, scene) for member in party]
            if any(starts):
                by_track.setdefault(track, {})[scene.name] = starts
    cells: Cells = {}
    for track, by_scene in by_track.items():
        first, *others = by_scene.values()
        if track not in taken and all(each == first for each in others):
            cells[track] = first
        else:
            cells |= {f"{track} in {name}": each for name, each in by_scene.items()}
    return cells


def _start(member: Character, track: str, scene: Scene) -> int | None:
    """None for someone who is not in the scene."""
    for place, each in enumerate(scene.party):
        if each.name == member.name:
            return scene.script.program.starting.get(Column(track, place))
    return None
