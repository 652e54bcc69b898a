"""What the command prints. Users' text stays text: no markup, no control character."""

import errno
import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from ..base import inputs
from ..base.outputs import write_files
from ..base.words import aligned, printable

if TYPE_CHECKING:
    import pandas as pd

# Exit codes.
FAILED_CHECK = 1
BAD_INPUT = 2


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe its own code page, which lacks the letters of
            # many names.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")


def say(text: object, aside: bool = False) -> None:
    """An aside stays out of output that a program will read."""
    _print(text, sys.stderr if aside else sys.stdout)


def complain(text: object) -> None:
    _print(f"Error: {text}", sys.stderr)


def _print(text: object, stream: TextIO) -> None:
    try:
        print(printable(str(text)), file=stream, flush=True)
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        # The reader has seen enough, as `head` does. The work and its exit code go on.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, stream.fileno())


def show_table(
    table: "pd.DataFrame",
    out: Path | None,
    columns: list[str] | None = None,
    top: object = 200,
    also: Mapping[Path, bytes] = {},
) -> None:
    """Print the first rows, or write them all. `also` has more files to write."""
    from ..questions.reading import caption, rows_of, shown_columns, titles_of
    from ..sweeps.saving import table_bytes

    most = inputs.whole(top, "--top", low=1)
    files = dict(also)
    if out:
        files[out] = table_bytes(table, out)
    write_files(files)
    for path in also:
        say(f"Wrote {path}.")
    if out:
        say(f"Wrote {len(table):,} rows to {out}. {caption(table)}")
        return

    wanted = columns or shown_columns(table)
    names = [name for name in wanted if name in table]
    lines = aligned([titles_of(table, names), *rows_of(table, names, most)])
    if len(table) > most:
        lines.append(
            f"The first {most:,} of {len(table):,} rows. --out FILE writes them all."
        )
    lines.append(caption(table, names))
    say("\n".join(lines))


def show_handout(table: "pd.DataFrame", out: Path | None) -> None:
    """A table for a rulebook lays itself out."""
    if out:
        show_table(table, out)
    else:
        say(repr(table))
