"""How a section's figures were made is said once, and not under each of them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .cards import sentences_in

Block = dict[str, Any]
# The kinds of sentence that say where figures come from.
OF_THE_METHOD = re.compile(
    r"(?P<rules>Rules: )|(?P<scene>Scene: )|(?P<criticals>(Criticals|Degrees): )"
    r"|(?P<dice>.*\bseed \d)|(?P<points>Points are )|(?P<exact>Exact\.$)"
)


class Parted(NamedTuple):
    captions: list[str]
    shared: str


def parted(captions: Sequence[str]) -> Parted:
    """A sentence stays where it is if the section has another of its kind."""
    by_kind: dict[str | None, set[str]] = {}
    for caption in captions:
        for sentence in sentences_in(caption):
            found = OF_THE_METHOD.match(sentence)
            if found:
                by_kind.setdefault(found.lastgroup, set()).add(sentence)
    # Beside figures that were rolled, each that is exact must say so itself.
    if "dice" in by_kind:
        by_kind.pop("exact", None)
    shared: list[str] = []
    for alike in by_kind.values():
        if len(alike) == 1:
            shared += alike
    own = [
        " ".join(each for each in sentences_in(caption) if each not in shared)
        for caption in captions
    ]
    return Parted(own, " ".join(shared))


def with_the_method_once(
    blocks: Sequence[Block], footers: Mapping[str, str]
) -> list[Block]:
    """Copies of the blocks, and a note at the end of each section that needs one.

    `footers` has each chart's caption, by its name.
    """
    done: list[Block] = []
    for section in _sections(blocks):
        captioned = []
        for block in section:
            if block["kind"] == "table":
                captioned.append(block)
            elif block["kind"] == "charts":
                charts = block["charts"]
                block["charts"] = [
                    each | {"note": footers[each["name"]]} for each in charts
                ]
                captioned += block["charts"]
        captions, shared = parted([each["note"] for each in captioned])
        for each, caption in zip(captioned, captions, strict=True):
            each["note"] = caption
        done += section
        if shared:
            done.append({"kind": "method", "text": shared})
    return done


def _sections(blocks: Sequence[Block]) -> list[list[Block]]:
    sections: list[list[Block]] = [[]]
    for block in blocks:
        if block["kind"] == "heading" and block["level"] == 1:
            sections.append([])
        sections[-1].append(dict(block))
    return sections
