"""What each message from the server does to the interface."""

from collections.abc import Callable
from functools import partial

from herdr.config.status import StatusEntry
from herdr.events.panes import PaneFocused
from herdr.events.tabs import LayoutChanged, TabFocused
from herdr.events.workspaces import WorkspaceFocused
from herdr.model import Refused
from herdr.protocol import stream
from herdr.protocol.methods.interface import CommandStatus, StatusOutput, command_id
from herdr.views.tui import desk
from herdr.views.tui.announcer import Announcer
from herdr.views.tui.copy_mode import CopyMode
from herdr.views.tui.renderer import Renderer
from herdr.views.tui.ui import Stale, Ui

# A server that restarts is back sooner than this, and nobody needs to hear of it.
_PATIENCE_SECONDS = 1
_RETRY_SECONDS = 1
_MOVES = (PaneFocused, TabFocused, WorkspaceFocused)


class Inbox:
    def __init__(self, ui: Ui, renderer: Renderer) -> None:
        self._ui = ui
        self._renderer = renderer
        self._announcer = Announcer(ui)
        self._state = ui.state
        self._release_input: Callable[[], None] = lambda: None

    def take(self, message: stream.ServerMessage) -> None:
        ui, live = self._ui, self._ui.live
        match message:
            case stream.Frames():
                self._frames(message)
            case stream.Changed():
                self._changed(message)
            case stream.Welcome():
                live.unreachable = False
                live.trouble = live.window_title = None
                self._changed(None)
            case stream.Settings():
                ui.preferences.load(message)
                self._start_status_commands()
                ui.refresh()
            case stream.Foreground():
                live.foreground = message.yours
            case stream.Title():
                live.titles[message.terminal] = message
                if self._shows_titles():
                    ui.refresh()
            case stream.GitStatus():
                live.git[message.workspace] = message
                ui.refresh()
            case stream.WindowTitle():
                live.window_title = message.title
                ui.refresh()
            case stream.Trouble():
                live.trouble = message.message
                ui.refresh()
            case stream.Notification():
                self._announcer.relay(message)
            case stream.Bell():
                ui.tty.write("\a")
            case stream.Copy():
                ui.copy(message.text)
            case stream.Refusal(code="pane_not_found"):
                pass  # input overtaken by the pane's end, such as the release of ctrl+d
            case stream.Refusal():
                self._release_input()
                ui.complain(Refused(message.code, message.message))

    def lull(self) -> None:
        def still_gone() -> None:
            self._ui.live.unreachable = not self._ui.link.connected
            self._ui.refresh()

        if not self._ui.link.connected:
            self._ui.after("unreachable", _PATIENCE_SECONDS, still_gone)

    def _frames(self, message: stream.Frames) -> None:
        ui = self._ui
        for frame in message.frames:
            ui.live.screen(frame.terminal).update(frame)
            if ui.mode:
                ui.mode.framed(frame.terminal)
        self._renderer.owes_drawn |= message.wants_drawn
        if ui.gesture:
            ui.gesture.scrolled()
        ui.refresh(Stale.LINES)

    def _changed(self, change: stream.Changed | None) -> None:
        ui = self._ui
        before, self._state = self._state, ui.state
        ui.view.keep_up(before, ui.state, change)
        if ui.view.here:
            self._release_input()
            if not before.workspaces:
                self._start_status_commands()  # until now they had no pane to run for
        elif before.workspaces:
            # The server opens another workspace, and what is typed meanwhile is for that one.
            self._release_input = ui.hold_input()
        ui.live.prune(ui.state)
        if ui.selection and ui.selection.pane not in ui.state.panes:
            ui.selection = None
        if isinstance(ui.mode, CopyMode) and (
            not ui.view.here or ui.view.here.pane.id != ui.mode.pane
        ):
            ui.mode.leave()
        self._announcer.compare(before)
        if not (change and self._is_echo(change)):
            ui.refresh()

    def _is_echo(self, change: stream.Changed) -> bool:
        """Whether it only confirms a move that we have drawn already."""
        ui, tab = self._ui, self._ui.shown_tab
        if change.client != ui.link.client or tab is None:
            return False
        return desk.shown_tab(ui) == tab and all(
            event.tab == tab.id if isinstance(event, LayoutChanged) else isinstance(event, _MOVES)
            for event in stream.unpack_events(change.events)
        )

    def _shows_titles(self) -> bool:
        """A working agent's spinner changes its title many times a second."""
        options = self._ui.preferences.config.ui
        agents = options.sidebar.agents
        rows = [row for rows in (agents.rows, *agents.rows_by_agent.values()) for row in rows]
        shown = [options.window_title, *(token.token for row in rows for token in row)]
        return any("terminal_title" in each for each in shown)

    def _start_status_commands(self) -> None:
        for entry in self._ui.preferences.config.ui.tab_bar_right:
            if entry.type == "command":
                self._ui.after(command_id(entry), 0, partial(self._run_status_command, entry))

    def _run_status_command(self, entry: StatusEntry) -> None:
        ui, name = self._ui, command_id(entry)

        def answered(answer: StatusOutput | Refused) -> None:
            text = "" if isinstance(answer, Refused) else answer.text
            if ui.live.status_outputs.get(entry.command, "") != text:
                ui.live.status_outputs[entry.command] = text
                ui.refresh()
            # Refused means that it did not run, as when it was asked for before the first pane.
            pause = _RETRY_SECONDS if isinstance(answer, Refused) else entry.interval_seconds
            ui.after(name, pause, partial(self._run_status_command, entry))

        if entry in ui.preferences.config.ui.tab_bar_right:
            ui.link.request(CommandStatus(name), answered)
