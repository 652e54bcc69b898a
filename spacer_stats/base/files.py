"""Reading users' files, and remembering which ones a run has read."""

import io
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from . import limits
from .errors import NotAllowedError, SpacerError, TooLargeError, shown

PathLike = str | os.PathLike[str]

SLASHES = (
    'Write a path with forward slashes, as in "C:/games/house.toml". '
    "They work on Windows too."
)
# What tomllib says of a backslash between double quotes.
BAD_ESCAPE = r"Unescaped '\\'|Invalid hex value|Escaped character"

_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


def as_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise SpacerError(f"{what} must be a path, not {shown(value)}.")
    # Path.expanduser raises on "~$draft.csv".
    path = Path(os.path.expanduser(value))  # noqa: PTH111
    # In double quotes, "rules\new.toml" is good TOML and good Python, but it holds a
    # line break.
    if re.search(r"[\a\b\f\n\r\t\v]", str(path)) and not os.path.lexists(path):
        raise SpacerError(
            f"{what} is {shown(str(path))}, where a backslash has swallowed a letter. "
            f"{SLASHES}"
        )
    return path


@contextmanager
def blaming(where: object) -> Iterator[None]:
    """Put a file's name or a key in front of whatever goes wrong inside."""
    try:
        yield
    except (TooLargeError, NotAllowedError) as error:
        raise type(error)(f"{where}: {error}") from None
    except SpacerError as error:
        # What went wrong inside may have been blamed on the same file already.
        problem = str(error).removeprefix(f"{where}: ")
        raise SpacerError(f"{where}: {problem}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SpacerError(
            f"{where}: line {line} is in another encoding. Save the file as UTF-8 "
            "(a spreadsheet calls it 'CSV UTF-8')."
        ) from None
    except OSError as error:
        raise SpacerError(f"{where}: {error.strerror or error}.") from None


@contextmanager
def guarding_inputs() -> Iterator[set[Path]]:
    """No file that is read inside this block can be replaced inside it.

    It yields the files that have been read so far.
    """
    noted = set(_inputs.get() or ())
    token = _inputs.set(noted)
    try:
        yield noted
    finally:
        _inputs.reset(token)


def is_a_file(path: Path) -> bool:
    # Path.is_file would raise on a name that is too long.
    return os.path.isfile(path)  # noqa: PTH113


def note_input(path: Path) -> None:
    noted = _inputs.get()
    if noted is not None:
        noted.add(Path(os.path.realpath(path)))


def is_input(path: Path) -> bool:
    noted = _inputs.get() or set()
    if path in noted:
        return True
    if not path.exists():
        return False
    # One file can have several names: through a link, or in another letter case.
    return any(each.exists() and each.samefile(path) for each in noted)


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    note_input(path)
    limits.require(path.stat().st_size, limit, "bytes", "Is this the right file?")
    return path.read_bytes()


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    # Unlike `decode`, this turns Windows' ends of lines into plain ones.
    data = io.BytesIO(read_bytes(path, limit))
    return io.TextIOWrapper(data, encoding="utf-8-sig").read()


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = _toml_advice(str(error))
        raise SpacerError(f"not valid TOML: {error}. {advice}") from None


def _toml_advice(complaint: str) -> str:
    if re.match("Cannot (declare|overwrite|redefine)", complaint):
        return (
            "The file has that key or table already. Make the change where it stands."
        )
    if re.match(BAD_ESCAPE, complaint):
        return f"{SLASHES} For a backslash in other text, write two."
    return (
        'Words and dice go in straight quotes, as in "d8", '
        "and true and false in lower case."
    )
