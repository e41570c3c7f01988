"""When to draw, and how little: changed lines, invalidated widgets or the whole tree."""

import math

import trio
import urwid

from herdr.config.status import render_title
from herdr.protocol import stream
from herdr.views.tui import desk
from herdr.views.tui.painter import Cursor, Painter, Patch
from herdr.views.tui.tty import ALL_MOTION, has_truecolour
from herdr.views.tui.ui import Stale, Ui
from herdr.views.tui.widgets.basics import overlap
from herdr.views.tui.widgets.pane import PaneBox

_FRAME_SECONDS = 1 / 60
# So many frames may follow each other at once; a flood then gets one per `_FRAME_SECONDS`.
_BURST = 4


class Renderer:
    def __init__(self, ui: Ui) -> None:
        self._ui = ui
        self._painter = Painter(ui.tty.write, ui.preferences.theme(), has_truecolour())
        self._base: desk.Base | None = None
        self._desk: desk.Desk | None = None
        # urwid's cache holds canvases weakly; this keeps the last frame's alive for the next.
        self._canvas: urwid.Canvas | None = None
        self._paid_until = 0.0
        self._pause: trio.CancelScope | None = None
        self.owes_drawn = False

    def hurry(self) -> None:
        """The user did something: its effect does not queue behind a flood's frames."""
        self._paid_until = 0
        if self._pause:
            self._pause.cancel()

    async def run(self) -> None:
        ui = self._ui
        while True:
            if ui.stale >= Stale.WIDGETS:
                await trio.lowlevel.checkpoint()  # the server gets its share of the work first
            now = trio.current_time()
            self._paid_until = max(self._paid_until, now) + _FRAME_SECONDS
            self._draw()
            ui.needs_drawing = trio.Event()
            with trio.move_on_at(ui.stale_at) as clock:
                await ui.needs_drawing.wait()
            if clock.cancelled_caught:
                ui.refresh()
            if (due := self._paid_until - _BURST * _FRAME_SECONDS) > trio.current_time():
                with trio.move_on_at(due) as self._pause:
                    await trio.sleep_forever()
                self._pause = None

    def desk(self) -> desk.Desk:
        """The widget tree, up to date."""
        ui = self._ui
        if ui.stale == Stale.SCREEN:
            ui.size = ui.tty.size
            self._painter.forget()
        if self._base is None or ui.stale >= Stale.WIDGETS:
            ui.stale_at = math.inf
            self.report_view()
            self._base = desk.build_base(ui)
            ui.tty.set_title(self._window_title())
        if self._desk is None or ui.stale >= Stale.FLOATS:
            ui.stale = Stale.CANVAS
            self._desk = desk.build(ui, self._base)
            preview = ui.dialog.previewed_theme if ui.dialog else None
            self._painter.use(ui.preferences.theme(preview))
        return self._desk

    def report_view(self) -> None:
        ui = self._ui
        tab = ui.shown_tab = desk.shown_tab(ui)
        if tab:
            ui.link.declare(stream.Show(tab.id, tab.focused, tab.stage, ui.size))
            panes = [tab.focused] if tab.zoomed else tab.panes
            terminals = [ui.state.panes[pane].terminal for pane in panes]
            popup = [ui.state.popup.terminal] if ui.state.popup else []
            ui.link.declare(stream.Watch((*terminals, *popup)))

    def _draw(self) -> None:
        ui, (root, boxes) = self._ui, self.desk()
        changed = [box for box in boxes if box.screen.unpainted or not box.is_patchable]
        for box in changed:
            box.invalidate()
        if not (ui.stale == Stale.LINES and self._patch(changed)):
            self._canvas = root.render(ui.size, True)
            self._painter.paint(self._canvas, self._cursor())
        for box in changed:
            box.screen.unpainted.clear()
        ui.stale = Stale.NOTHING
        self._track_mouse()
        if self.owes_drawn:
            self.owes_drawn = False
            ui.link.send(stream.Drawn())

    def _patch(self, changed: list[PaneBox]) -> bool:
        floats = self.desk().root.floats
        patches: list[Patch] = []
        for box in changed:
            rect = box.text_rect
            covered = any(each.widget is not box and overlap(each.rect, rect) for each in floats)
            if covered or not box.is_patchable:
                return False
            patches += box.screen.patches(rect)
        return self._painter.patch(patches, self._cursor())

    def _focused_box(self) -> PaneBox | None:
        return next((box for box in self.desk().boxes if box.focused), None)

    def _cursor(self) -> Cursor:
        if self._ui.dialog and self._canvas and self._canvas.cursor:
            return Cursor(*self._canvas.cursor)
        box = self._focused_box()
        if not box or self._ui.dialog or self._ui.mode:
            return Cursor(0, 0, visible=False)
        return box.cursor()

    def _track_mouse(self) -> None:
        box, capture = self._focused_box(), self._ui.preferences.config.ui.mouse_capture
        wanted = box.screen.frame.mouse_tracking if box else 0
        self._ui.tty.track_mouse(ALL_MOTION if capture and self._ui.dialog else wanted, capture)

    def _window_title(self) -> str | None:
        ui, template = self._ui, self._ui.preferences.config.ui.window_title
        if ui.live.window_title or not (template and ui.view.here):
            return ui.live.window_title
        workspace, tab, pane = ui.view.here
        title = ui.live.titles.get(pane.terminal)
        values = {
            "hostname": ui.link.hostname,
            "workspace": workspace.title,
            "tab": ui.state.tab_title(tab),
            "pane": pane.label,
            "terminal_title": title.stripped if title else None,
        }
        return render_title(template, values)
