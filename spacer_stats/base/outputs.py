"""The one door through which every file is written.

It writes all or nothing, and replaces a file only if it can tell that we wrote it.
A chart, a page or a workbook bears a mark of ours. Plain text such as CSV has no
room for a mark, so it is known by its headings.
"""

import codecs
import hashlib
import os
import re
import secrets
import shutil
import stat
import tomllib
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from . import limits
from .errors import SpacerError
from .files import blaming, is_input
from .words import listed

# The kinds of file that we read, as a message names them.
SETTINGS_FILE = "a rules file, scene or suite"
BASELINE = "a baseline"
PARTY = "a party"
# The zip comment of our workbooks. It is lost when a spreadsheet saves one again.
OUR_MARK = b"spacer_stats"
# What Matplotlib writes into a PNG, SVG or PDF, as the program that made it.
CHART_MARK = b"Matplotlib v"
CHART_ENDINGS = (".png", ".svg", ".pdf")
SEAL = b"<!-- Written by spacer-stats, which replaces it only while it is unedited: "
SETTINGS_KEYS = {
    "extends",
    "statistics",
    "targets",
    "watch",
    "rules",
    "characters",
    "steps",
}
BASELINE_HEADER = re.compile(rb"metric\W.*\Wformat_version|format_version\W.*\Wmetric")
PARTY_HEADER = re.compile(
    # A heading for names, between separators...
    rb'(^|[,;\t|])[ "*]*'
    rb"(characters?|pc|([a-z]+[ _-])?(names?|members?([ _-]names?)?))"
    rb'[ ".:*]*([,;\t|]|$)'
    # ...or a blank one in the corner.
    rb'|^[,;\t]+"?[a-z]'
)
# How each kind of plain text that we write can be told.
TEXT_MARKS = (
    # A table, by its header: one with metrics, a comparison, or a GM screen. An
    # encounter table has the user's headings, so it is told by its caption.
    re.compile(
        rb"\A.*,criticals,(.*,)?metrics(,averages)?(,trials,seed)?$"
        rb"|\Ascenario,metric,old,new,.*,cut_off$"
        rb"|\A(scores|Score),(?s:.*)\bRules: "
        rb"| the highest .* at least this chance: .* Rules: ",
        re.MULTILINE,
    ),
    # JUnit XML.
    re.compile(rb"\A(<\?xml.*?>\s*)?<testsuites>"),
    # A Markdown summary, which keeps the text around it.
    re.compile(rb"<!-- spacer-stats \w+ -->"),
)


def sealed(page: bytes) -> bytes:
    """HTML or Markdown with an unseen last line that shows if it has been edited."""
    digest = hashlib.sha256(page.replace(b"\r\n", b"\n")).hexdigest()[:16]
    return page + SEAL + digest.encode() + b" -->\n"


def _is_sealed(content: bytes) -> bool:
    # Git may change the ends of lines, which is no edit.
    content = content.replace(b"\r\n", b"\n")
    page, _, _ = content.rpartition(SEAL)
    return content == sealed(page)


def _bears_mark(content: bytes, ending: str) -> bool:
    if ending in CHART_ENDINGS:
        return CHART_MARK in content
    if ending == ".xlsx":
        return content.endswith(OUR_MARK)
    return _is_sealed(content)


def _is_same_kind_of_text(old: bytes, new: bytes) -> bool:
    old = old.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    new = new.removeprefix(codecs.BOM_UTF8)
    header = new[: new.find(b"\n") + 1]
    if b"," in header and old.startswith(header):
        return True
    return any(mark.search(old) and mark.search(new) for mark in TEXT_MARKS)


def _kind_of(path: Path) -> str | None:
    """Which of our inputs this file may be, if any. A doubtful one counts."""
    if path.suffix.lower() == ".toml":
        return SETTINGS_FILE
    if not path.is_file():
        return None
    if zipfile.is_zipfile(path):
        return "a workbook"
    with path.open("rb") as file:
        start = file.read(limits.FILE_BYTES)
    # Without its byte order mark and zeros, a header reads alike in every encoding.
    start = start.lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\0", b"")
    if start.startswith((b"<!", b"<?")):
        return None  # HTML or XML
    with suppress(ValueError, RecursionError):
        settings = tomllib.loads(start.decode("ascii", "replace"))
        if SETTINGS_KEYS & settings.keys():
            return SETTINGS_FILE
    # A line that starts with a bar is a Markdown table's.
    lines = [
        line[:5000]
        for line in start.lower().splitlines()
        if re.match(rb"(?!\|)\W*\w", line)
    ]
    first_lines = lines[:30]
    if any(map(BASELINE_HEADER.search, first_lines)):
        return BASELINE
    if any(map(PARTY_HEADER.search, first_lines)):
        return PARTY
    return None


def require_ending(path: Path, endings: Collection[str], what: str) -> str:
    """A file holds what its name promises. One with no ending promises nothing."""
    ending = path.suffix.lower()
    if ending and ending not in endings:
        raise SpacerError(
            f"{path}: {what} cannot be written as {path.suffix}. "
            f"Use {listed(endings, 'or')}."
        )
    return ending


def require_new(path: Path) -> None:
    with blaming(path):
        if path.exists():
            raise SpacerError("it is already there. Name another file.")


def write_files(
    contents: Mapping[Path, bytes | None],
    *,
    kind: str | None = None,
    untouched: Collection[Path] | None = None,
) -> None:
    """Write every file or none of them. A content of None deletes the file.

    Args:
        contents: What each file is to hold.
        kind: The one kind of designer's file that the caller was asked to write.
        untouched: From a caller that keeps its own record of what it wrote, the
            files that are still as written. They may go whatever they look like,
            unless this run has read them. The caller has had leave to replace the
            others, which are kept only if they could be one of our inputs.
    """
    targets: dict[Path, bytes | None] = {}
    for given, content in contents.items():
        with blaming(given):
            path = Path(os.path.realpath(given))
            if path in targets:
                raise SpacerError(
                    "two outputs would go to this one file. "
                    "Name another for one of them."
                )
            _require_a_file(path)
            if kind is None:
                _require_unread(path)
            if untouched is None:
                _require_ours(path, content or b"", kind)
            elif given not in untouched:
                _require_no_other_input(path, kind)
            _require_writable(path)
        targets[path] = content
    _replace_all(targets)


def _require_a_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise SpacerError("it is a folder or a device. Name a file.")


def _require_unread(path: Path) -> None:
    if is_input(path):
        raise SpacerError(
            "this run reads it, so no output may replace it. Write somewhere else."
        )


def _require_writable(path: Path) -> None:
    # Renaming over a file ignores that file's own permissions.
    if not path.exists():
        return
    if not path.stat().st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise SpacerError("it is read-only. Make it writable, or write somewhere else.")


def _require_no_other_input(path: Path, kind: str | None) -> None:
    found = _kind_of(path)
    if found in (None, kind):
        return
    what = f"it is {found}" if path.exists() else f"that is the name of {found}"
    raise SpacerError(f"{what}, which no output may replace. Name another file.")


def _require_ours(path: Path, content: bytes, kind: str | None) -> None:
    ending = path.suffix.lower()
    old = path.read_bytes() if path.exists() else b""
    if _bears_mark(content, ending):
        is_ours = _bears_mark(old, ending)
    else:
        _require_no_other_input(path, kind)
        if kind is None:
            is_ours = _is_same_kind_of_text(old, content)
        else:
            is_ours = _kind_of(path) == kind
    loses_nothing = content.startswith(old)
    if not is_ours and not loses_nothing:
        raise SpacerError(
            "it is already there, and somebody may have made or edited it. "
            "Name another file, or delete that one."
        )


class _Replacement:
    """One file's change, with what it takes to undo it."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        self.path = path
        self.content = content
        spare = path.with_name(f".{secrets.token_hex(8)}")
        self.draft = spare.with_suffix(".draft")
        self.old_copy = spare.with_suffix(".old")

    def prepare(self) -> None:
        with blaming(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.draft.write_bytes(self.content or b"")
            if self.path.exists():
                shutil.copymode(self.path, self.draft)
                shutil.copy2(self.path, self.old_copy)

    def make(self) -> None:
        with blaming(
            f"Nothing was written, because {self.path} cannot be replaced "
            "(close it if it is open)"
        ):
            if self.content is None:
                self.path.unlink()
            else:
                self.draft.replace(self.path)

    def undo(self) -> None:
        with suppress(OSError):
            if self.old_copy.exists():
                self.old_copy.replace(self.path)
            else:
                self.path.unlink()

    def tidy(self) -> None:
        for leftover in filter(os.path.exists, (self.draft, self.old_copy)):
            leftover.unlink()


def _replace_all(targets: dict[Path, bytes | None]) -> None:
    """All is prepared on disk first, so that a failure at any point can be undone."""
    replacements = [_Replacement(path, content) for path, content in targets.items()]
    begun = []
    try:
        for replacement in replacements:
            replacement.prepare()
        for replacement in replacements:
            begun.append(replacement)
            replacement.make()
    except BaseException:
        for replacement in begun:
            replacement.undo()
        raise
    finally:
        for replacement in replacements:
            replacement.tidy()
