"""The DataFrame that a GM screen or an encounter table is."""

from collections.abc import Mapping
from typing import Any

from ...base.words import listed, spoken, spoken_setting, value_words
from ...questions.table import FOR_PRINT, NOTE, Table, table_of
from ...rules import Rules
from .handout import Layout, handout_of, without_the_kind_of_file
from .page import CSS, as_html
from .text import as_text


class HandoutTable(Table):
    """It shows as it is printed, while it has the columns that it came with."""

    def __repr__(self) -> str:
        handout = handout_of(self)
        return as_text(handout) if handout else super().__repr__()

    def _repr_html_(self) -> str | None:
        handout = handout_of(self)
        if not handout:
            return super()._repr_html_()
        # A notebook that is not trusted drops the styles, and would show both forms.
        return f"<style>{CSS}</style>{as_html(handout, also_for_phones=False)}"

    @property
    def _constructor(self) -> type["HandoutTable"]:
        return HandoutTable


def handout_table(layout: Layout, *columns: Mapping[str, Any]) -> Table:
    plain = table_of([], *columns, {NOTE: layout.note})
    table = HandoutTable(plain)
    table.attrs = {**plain.attrs, FOR_PRINT: (layout, list(table.columns))}
    return table


def settings_in_words(settings: Mapping[str, Any]) -> list[str]:
    """Such as "level: 3", for each."""
    return [
        f"{spoken_setting(key)}: {spoken(without_the_kind_of_file(value_words(value)))}"
        for key, value in settings.items()
    ]


def rules_in_words(rules: Rules) -> str:
    """Their name, but with any overrides in words in place of their dotted keys."""
    parent = rules.parent
    is_overridden = parent and rules.name.startswith(f"{parent.name} (")
    if not parent or not is_overridden or " = " not in rules.name:
        return spoken(rules.name)
    changes = {key: now for key, _, now in rules.changes_from(parent)}
    if not changes:
        return rules_in_words(parent)
    return f"{rules_in_words(parent)} ({listed(settings_in_words(changes))})"
