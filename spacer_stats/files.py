"""Reading users' files, and writing ours without ever leaving half of one."""

import os
import secrets
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import limits
from .errors import SpacerError, shown
from .inputs import looks_like_number

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]


def as_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise SpacerError(f"{what} must be a path, not {shown(value)}.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path.expanduser raises on "~$draft.csv")


@contextmanager
def blaming(where: object) -> Iterator[None]:
    """Put a file's name or a key in front of whatever goes wrong inside."""
    try:
        yield
    except SpacerError as error:
        raise SpacerError(f"{where}: {error}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SpacerError(
            f"{where}: line {line} is in another encoding. Save the file as UTF-8 "
            "(a spreadsheet calls it 'CSV UTF-8')."
        ) from None
    except OSError as error:
        raise SpacerError(f"{where}: {error.strerror or error}.") from None


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    limits.require(path.stat().st_size, limit, "bytes", "Is this the right file?")
    return path.read_text(encoding="utf-8-sig")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SpacerError(
            f'not valid TOML: {error}. Words and dice go in straight quotes, as in "d8", '
            "and true and false in lower case."
        ) from None


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Nothing is replaced until every file is on disk, so a full disk or an interrupt does no harm."""
    drafts: dict[Path, Path] = {}
    try:
        for given, content in contents.items():
            with blaming(given):
                path = given.resolve()
                if given.exists() and not given.is_file():
                    raise SpacerError("it is a folder or a device. Name a file.")
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts.setdefault(path, path.with_name(f".{secrets.token_hex(8)}.draft")).write_bytes(content)
        for path, draft in drafts.items():
            with blaming(path):
                draft.replace(path)
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


def csv_bytes(table: "pd.DataFrame") -> bytes:
    """A table for a spreadsheet: no cell runs as a formula."""
    safe = table.rename(columns=safe_cell)
    for place, dtype in enumerate(safe.dtypes):
        if dtype.kind not in "iufb":
            safe.isetitem(place, safe.iloc[:, place].astype(object).map(safe_cell, na_action="ignore").array)
    return spreadsheet_bytes(safe.to_csv(index=False, lineterminator="\n"))


def spreadsheet_bytes(text: str) -> bytes:
    """Excel needs a BOM to show accents, and other programs are happier without one."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def safe_cell(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not looks_like_number(text)
    return ("'" if is_formula else "") + text.replace("\r", " ")
