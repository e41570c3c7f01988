"""Who gets each key, paste and mouse event: a dialog, a mode, a binding, a widget or a pane."""

import trio

from herdr.config.keymap import Binding
from herdr.host import clipboard
from herdr.protocol import stream
from herdr.terminal import decoder
from herdr.terminal.keys import Focus, Key, Paste
from herdr.terminal.mouse import Mouse
from herdr.views.tui.copy_mode import CopyMode, copy_selection
from herdr.views.tui.gestures import Carry
from herdr.views.tui.hints import key_name
from herdr.views.tui.host_reports import HostReports
from herdr.views.tui.modes import PrefixMode
from herdr.views.tui.renderer import Renderer
from herdr.views.tui.ui import Stale, Toast, Ui
from herdr.views.tui.viewpoint import Place
from herdr.views.tui.widgets.basics import contains, deliver

_DOUBLE_CLICK_SECONDS = 0.35


class Input:
    def __init__(self, ui: Ui, renderer: Renderer) -> None:
        self._ui = ui
        self._renderer = renderer
        self._reports = HostReports(ui.link, ui.tty)
        # A key's release goes to the terminal that got its press, and nowhere if we took that.
        self._held: dict[str, str] = {}
        self._last_click = (0.0, -1, -1)
        # Clicks are timed by this, since the first of two can take a while to handle.
        self._read_at = 0.0

    async def run(self) -> None:
        while True:
            events = await self._ui.tty.events()
            self._read_at = trio.current_time()
            for event in events:
                await self._ui.settled()
                self._renderer.hurry()
                self._dispatch(event)
            self._report_move()

    def _dispatch(self, event: decoder.InputEvent) -> None:
        ui = self._ui
        match event:
            case Key():
                self._key(event)
            case Mouse():
                self._mouse(event)
            case Paste():
                self._paste(event)
            case decoder.OversizedPaste():
                limit = f"{decoder.MAX_PASTE_BYTES >> 20} MiB"
                ui.announce(Toast("error", "nothing was pasted", f"a paste holds at most {limit}"))
            case _:
                self._reports.take(event)
                if isinstance(event, Focus):
                    self._focus(event.gained)
                elif ui.preferences.host_is_dark != self._reports.dark:
                    ui.preferences.host_is_dark = self._reports.dark
                    ui.refresh()

    def _focus(self, gained: bool) -> None:
        self._ui.host_focused = gained
        if gained:
            self._become_foreground()
            if self._ui.preferences.config.ui.redraw_on_focus_gained:
                self._ui.refresh(Stale.SCREEN)

    def _key(self, key: Key) -> None:
        ui, here = self._ui, self._ui.view.here
        if key.kind == "release":
            if terminal := self._held.pop(key.name, None):
                self._send(terminal, key)
        elif ui.state.popup and not ui.dialog and not self._may_detach(key):
            self._type(ui.state.popup.terminal, key)
        elif key.is_modifier and (ui.dialog or ui.mode or ui.selection):
            return
        elif ui.dialog:
            self._renderer.desk()
            ui.dialog.press(key_name(key))
            ui.refresh(Stale.CANVAS)
        elif here:
            self._key_at(key, here)
        elif ui.mode and ui.preferences.keymap.prefixed(key) == Binding("detach"):
            ui.quit()
        else:
            ui.enter(PrefixMode(ui) if ui.preferences.keymap.is_prefix(key) else None)

    def _may_detach(self, key: Key) -> bool:
        """A popup takes the prefix too, which must not trap the user when the link is down."""
        ui = self._ui
        return ui.live.unreachable and (bool(ui.mode) or ui.preferences.keymap.is_prefix(key))

    def _key_at(self, key: Key, here: Place) -> None:
        ui, keymap, terminal = self._ui, self._ui.preferences.keymap, here.pane.terminal
        if isinstance(ui.mode, CopyMode) and ui.mode.pane != here.pane.id:
            ui.mode.leave()
        if ui.mode and not (ui.mode.yields_to_prefix and keymap.is_prefix(key)):
            self._become_foreground()
            ui.mode.key(key, here)
        elif binding := keymap.direct(key):
            self._become_foreground()
            ui.perform(binding)
        elif keymap.is_prefix(key):
            ui.enter(PrefixMode(ui))
        elif ui.selection and self._copies(key):
            copy_selection(ui)
            self._deselect()
        elif rows := ui.live.screen(terminal).rows_paged_by(key):
            ui.scroll(terminal, rows)
        elif ui.preferences.remote and keymap.is_image_paste(key):
            ui.spawn(self._paste_image, terminal, key)
        else:
            self._deselect()
            self._type(terminal, key)

    def _copies(self, key: Key) -> bool:
        waits_for_copy = not self._ui.preferences.config.ui.copy_on_select
        return waits_for_copy and key_name(key) in ("ctrl c", "super c")

    def _paste(self, paste: Paste) -> None:
        ui = self._ui
        if ui.dialog:
            ui.dialog.paste(paste.text)
            ui.refresh(Stale.CANVAS)
        elif ui.state.popup:
            self._send(ui.state.popup.terminal, paste)
        elif ui.mode:
            ui.mode.paste(paste.text)
        elif ui.view.here:
            self._send(ui.view.here.pane.terminal, paste)

    async def _paste_image(self, terminal: str, key: Key) -> None:
        if image := await clipboard.read_image():
            self._ui.link.send(stream.PasteImage(terminal, image))
        else:
            self._type(terminal, key)

    def _mouse(self, mouse: Mouse) -> None:
        ui = self._ui
        ui.pointer = mouse
        clicks = mouse.action == "press" and not mouse.is_wheel
        if clicks:
            self._begin_click(mouse)
        if ui.gesture:
            self._continue_gesture(mouse)
            return
        root, boxes = self._renderer.desk()
        if ui.dialog and not contains(ui.dialog.rect, mouse.col, mouse.row):
            if clicks and ui.dialog.closes_on_click_outside:
                ui.dialog.close()
        elif ui.dialog:
            deliver(mouse, root, ui.size)
            ui.refresh(Stale.CANVAS)
        elif ui.state.popup or not ui.preferences.config.ui.mouse_capture:
            for box in boxes:
                if box.focused and contains(box.frame.rect, mouse.col, mouse.row):
                    deliver(mouse, root, ui.size)
        else:
            deliver(mouse, root, ui.size)

    def _begin_click(self, mouse: Mouse) -> None:
        ui, now = self._ui, self._read_at
        then, *cell = self._last_click
        ui.double_click = now - then < _DOUBLE_CLICK_SECONDS and cell == [mouse.col, mouse.row]
        self._last_click = (0 if ui.double_click else now, mouse.col, mouse.row)
        ui.gesture = None  # its release happened outside the window
        if isinstance(ui.mode, CopyMode) and mouse.button == "left":
            ui.enter(None)  # the history stays where it is, to be selected from
        elif isinstance(ui.mode, PrefixMode):
            ui.enter(None)
        self._deselect()
        self._become_foreground()

    def _continue_gesture(self, mouse: Mouse) -> None:
        ui, gesture = self._ui, self._ui.gesture
        assert gesture
        if mouse.action == "release":
            ui.gesture = None
            gesture.finish(mouse)
        elif not isinstance(gesture, Carry):
            gesture.move(mouse)
        elif mouse.action == "drag":
            deliver(mouse, self._renderer.desk().root, ui.size)

    def _deselect(self) -> None:
        if self._ui.selection:
            self._ui.selection = None
            self._ui.refresh(Stale.CANVAS)

    def _become_foreground(self) -> None:
        ui = self._ui
        if not ui.live.foreground and ui.view.here:
            self._renderer.report_view()
            ui.link.send(stream.Active())
            ui.focus(ui.view.here.pane.id)

    def _type(self, terminal: str, key: Key) -> None:
        self._held[key.name] = terminal
        self._send(terminal, key)

    def _send(self, terminal: str, event: Key | Paste) -> None:
        # The server takes our last reported view as the place where the user types.
        self._report_move()
        self._ui.link.send(stream.Input(terminal, event))

    def _report_move(self) -> None:
        if self._ui.stale >= Stale.WIDGETS:
            self._renderer.report_view()
