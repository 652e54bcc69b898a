"""A progress bar for long work, on a terminal or in a notebook."""

import html
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[float], None]

QUIET_SECONDS = 0.5
REDRAW_SECONDS = 0.1
_inside_a_bar = ContextVar("inside_a_bar", default=False)


@contextmanager
def progress(label: str, total: float) -> Iterator[Advance]:
    """Yields a function to call with each amount done. Quick work and inner steps show nothing."""
    done, due = 0.0, time.monotonic() + QUIET_SECONDS
    draw: Advance | None = None
    is_inner = _inside_a_bar.get()

    def advance(amount: float) -> None:
        nonlocal done, due, draw
        done += amount
        if not is_inner and time.monotonic() >= due:
            draw = draw or stack.enter_context(_bar(label))
            draw(done / (total or 1))
            due = time.monotonic() + REDRAW_SECONDS

    with ExitStack() as stack:
        stack.callback(_inside_a_bar.set, is_inner)
        _inside_a_bar.set(True)
        yield advance


def tracked(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    with progress(label, total) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def _bar(label: str) -> Iterator[Advance]:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        display = ipython.display
        cell = display.display(display.HTML(""), display_id=True)
        try:
            yield lambda share: cell.update(
                display.HTML(f'{html.escape(label)} <progress value="{share:.3f}"></progress> {share:.0%}')
            )
        finally:
            cell.update(display.HTML(""))
    elif sys.stderr and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1)
            yield lambda share: bar.update(task, completed=share, refresh=True)
    else:
        yield lambda share: None
