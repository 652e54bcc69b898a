"""A report's folder: safe file names, and a record of which files are ours to replace."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path

from ..errors import SpacerError
from ..files import blaming, read_text, write_files

RECORD = ".spacer-stats.json"
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def slug(name: str, taken: Collection[str]) -> str:
    """A file name or anchor for any text: letters and digits only, and none of those taken."""
    letters = re.sub(r"\W+", "-", unicodedata.normalize("NFC", name).lower())[:50].strip("-") or "untitled"
    candidate, copy = letters, 1
    while candidate in taken or WINDOWS_DEVICES.fullmatch(candidate):
        copy += 1
        candidate = f"{letters}-{copy}"
    return candidate


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _recorded(folder: Path) -> dict[str, str]:
    if not (folder / RECORD).exists():
        return {}
    try:
        return dict(json.loads(read_text(folder / RECORD)))
    except (ValueError, TypeError):
        raise SpacerError(f"its record of our files, {RECORD}, is damaged. Choose another folder.") from None


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace our earlier files. Somebody else's file is never overwritten or deleted."""
    with blaming(folder):
        earlier = _recorded(folder)
        for name, content in files.items():
            if name not in earlier and (folder / name).exists() and (folder / name).read_bytes() != content:
                raise SpacerError(
                    f"{name} is already there and is not ours. Move it, or choose another folder."
                )
    record = json.dumps({name: _digest(content) for name, content in files.items()}, indent=0, sort_keys=True)
    write_files(
        {folder / RECORD: record.encode()} | {folder / name: content for name, content in files.items()}
    )
    with blaming(folder):
        # A table left over from other settings would mislead, unless somebody has edited it since.
        for path in folder.iterdir():
            is_stale = path.name in earlier and path.name not in files and path.is_file()
            if is_stale and _digest(path.read_bytes()) == earlier[path.name]:
                path.unlink()
