"""What both panels need: following a file, and showing text as typed."""

import asyncio
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from ..base.errors import SpacerError
from ..base.words import preformatted
from ..plots.frame import Chart, image
from ..rules import Rules, RulesLike, load_rules
from ..rules.loading import overrides_between

LABEL_ROOM = {"style": {"description_width": "10em"}, "layout": {"width": "380px"}}
STALE = "spacer-stats-stale"
# The delay keeps a quick redraw from flickering, and a long label takes more lines.
STYLE = f"""<style>
.{STALE} {{ opacity: .3; transition: opacity 0s .2s; }}
.spacer-stats-controls .widget-inline-hbox {{ height: auto; align-items: center; }}
.spacer-stats-controls .widget-inline-hbox .widget-label {{
  height: auto; white-space: normal; overflow-wrap: anywhere; line-height: 1.25;
}}
</style>"""
WORKING = "Working…"
STOPPED = "It was stopped before it had an answer. Move a control to try again."

Widget = Any  # ipywidgets has no types


class Panel:
    """Shows as widgets in a notebook.

    `controls` holds them by name, and `call` is the Python that gives its view.
    """

    controls: dict[str, Widget]

    def __init__(self, widgets: ModuleType) -> None:
        """`widgets` is ipywidgets, which only the notebook extra installs."""
        self._widgets = widgets
        self.call = ""
        # A notebook may hear a control in one thread, and look at the files in another.
        self._lock = threading.RLock()
        # What the files held when the view was last made.
        self._seen: object = None
        # Plain widgets, because an Output widget would swallow an exception.
        self.answer = widgets.HTML()
        self.code = widgets.HTML()
        self.status = widgets.HTML()
        self._left = widgets.VBox(layout={"width": "480px", "max_width": "100%"})
        self._left.add_class("spacer-stats-controls")
        self.chart = widgets.Image(
            format="png",
            layout={"width": "460px", "max_width": "100%", "object_fit": "contain"},
        )
        row = widgets.HBox(
            [self._left, self.chart],
            layout={"flex_flow": "row wrap", "align_items": "flex-start"},
        )
        self.widget = widgets.VBox([widgets.HTML(STYLE), row, self.code])

    def _slider(self, label: str, **more: int) -> Widget:
        # It redraws when let go, since a redraw for every notch would lag behind.
        return self._widgets.IntSlider(
            description=label, continuous_update=False, **LABEL_ROOM, **more
        )

    def _dropdown(self, label: str, options: Sequence[str] = ()) -> Widget:
        return self._widgets.Dropdown(description=label, options=options, **LABEL_ROOM)

    def _show_controls(self) -> None:
        self._left.children = [*self.controls.values(), self.status, self.answer]

    def _show_call(self, lines: list[str]) -> None:
        self.call = "\n".join(lines)
        self.code.value = preformatted(self.call)

    def _show_chart(self, chart: Chart) -> None:
        self.chart.value = image(chart, "png", dpi=120)

    def _show_no_answer(self, why: object) -> None:
        self.answer.value = preformatted(why)
        self.chart.value = b""
        self.call = ""
        self.code.value = ""

    def _show_working(self, is_working: bool) -> None:
        # A blank keeps the line, so that nothing jumps.
        self.status.value = WORKING if is_working else "&nbsp;"
        for widget in (self.answer, self.chart, self.code):
            if is_working:
                widget.add_class(STALE)
            else:
                widget.remove_class(STALE)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self.widget)  # type: ignore[no-untyped-call]

    def _file_state(self) -> object:
        """What the view rests on, as it now is on disk, or what is wrong with it."""
        raise NotImplementedError

    def _make_view(self) -> None:
        raise NotImplementedError

    def _refresh(self) -> None:
        """The old view never stands beside the new controls as if it were theirs."""
        with self._lock:
            self._show_working(True)
            try:
                # This comes first, so that a save during the work is noticed after it.
                self._seen = self._file_state()
                self._make_view()
            except SpacerError as error:
                self._show_no_answer(error)
            except BaseException:
                self._show_no_answer(STOPPED)
                raise
            finally:
                self._show_working(False)

    def _look_at_files(self) -> None:
        # To wait for a busy panel would hold up the notebook's cells.
        if not self._lock.acquire(blocking=False):
            return
        try:
            if self._file_state() != self._seen:
                self._refresh()
        finally:
            self._lock.release()

    def _start(self) -> None:
        self._refresh()
        _look_soon(weakref.ref(self))


def _look_soon(reference: "weakref.ref[Panel]") -> None:
    with suppress(RuntimeError):  # outside a notebook there is no loop
        asyncio.get_running_loop().call_later(1, _follow, reference)


def _follow(reference: "weakref.ref[Panel]") -> None:
    """In a notebook, look at the files every second for as long as the panel lives."""
    panel = reference()
    if panel is None:
        return
    try:
        # The panel says that it was stopped. Raised from here, it would end the kernel.
        with suppress(KeyboardInterrupt):
            panel._look_at_files()
    finally:
        _look_soon(reference)


def rules_call(given: RulesLike) -> str:
    """Python that gives these rules, whatever variables the notebook has."""
    if not isinstance(given, Rules):
        return f"ss.load_rules({str(given)!r})"
    start = given.shipped_ancestor or load_rules()
    return f"ss.load_rules({start.name!r}, {overrides_between(start, given)!r})"
