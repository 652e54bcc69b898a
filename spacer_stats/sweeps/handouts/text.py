"""A handout for a terminal, and as Markdown."""

import shutil

from ...base.words import markdown, text_width, wrapped
from .handout import LETTER, PAPER, WIDE_GAP, Column, Handout, ems_on_paper

GAP = "  "
NARROWEST_TERMINAL = 40
LONGEST_LINE = 100


def as_text(handout: Handout) -> str:
    room = max(shutil.get_terminal_size().columns, NARROWEST_TERMINAL)
    line_length = min(room, LONGEST_LINE)
    lines = wrapped(handout.title, line_length)
    lines += wrapped(handout.subtitle, line_length)
    for part in handout.parts(room, lambda column: len(GAP) + _letters(column)):
        lines += ["", *_lines(part, room)]
    lines += ["", *wrapped(handout.caption, line_length)]
    return "\n".join(lines)


def _letters(column: Column) -> int:
    return max(map(text_width, [*column.heading, *column.cells]))


def _lines(part: Handout, room: int) -> list[str]:
    headings = [each.heading for each in part.columns]
    rows: list[tuple[str, ...]] = [tuple(each.text for each in headings)]
    if any(each.below for each in headings):
        rows.append(tuple(each.below for each in headings))
    rows += part.rows

    widths = [_letters(each) for each in part.columns]
    side = len(part.side)
    indent = " " * min(sum(widths[:side]) + len(GAP) * (side + 1), room // 2)
    lines = wrapped(part.across, room, indent, indent)
    for row in rows:
        line = ""
        for place, text in enumerate(row):
            spaces = " " * (widths[place] - text_width(text))
            line += GAP + (text + spaces if place < side else spaces + text)
        lines.append(line.rstrip())
    return lines


def as_markdown(handout: Handout) -> str:
    def ems(column: Column) -> float:
        """Here each heading holds the words for what they all are."""
        longest = max(map(text_width, f"{handout.across}:".split()))
        return max(ems_on_paper(column), LETTER * longest + WIDE_GAP)

    paragraphs = [f"### {markdown(handout.title)}", markdown(handout.subtitle)]
    for part in handout.parts(PAPER, ems):
        rule = [":---"] * len(part.side) + ["---:"] * len(part.figures)
        rows = [part.headings_on_one_line, rule, *part.rows]
        lines = [f"| {' | '.join(map(markdown, row))} |" for row in rows]
        paragraphs.append("\n".join(lines))
    paragraphs.append(markdown(handout.caption))
    return "\n\n".join(filter(None, paragraphs)) + "\n\n"
