"""The pane actor. It owns a PTY, the screen that its output draws, and its input queue."""

import contextlib
import re
from collections.abc import Callable

import trio

from herdr.actors.actor import Actor, message
from herdr.actors.agent.actor import AgentActor
from herdr.actors.directory import DirectoryWatch
from herdr.actors.exits import RecentInput
from herdr.actors.flag import Flag
from herdr.actors.input_queue import InputQueue
from herdr.actors.keeper_link import Held
from herdr.actors.pane_output import OutputReader
from herdr.actors.runtime import Runtime
from herdr.actors.screen import Screen
from herdr.actors.settling import catch_up_in_silence, settle_after_bursts
from herdr.actors.store import RETRY_SECONDS
from herdr.actors.turn_marks import move_off_disk
from herdr.host import processes, shells
from herdr.host.clock import now_ms
from herdr.model import Command, Refused
from herdr.model.closing import RecordExit
from herdr.model.properties import RecordRestore
from herdr.protocol import stream
from herdr.terminal import notices
from herdr.terminal.modes import Modes

SHELL_START_PATIENCE = 5.0
SHELL_POLL_SECONDS = 0.002
# A line editor turns bracketed paste on just after it takes the terminal, if it does at all.
BRACKETS_PATIENCE = 0.05
# A command can change directory and print nothing, so look again after Enter.
LOOKS_AFTER_ENTER = (0.05, 0.45)

_SPINNER = re.compile(r"^\s*[\u2800-\u28ff·✢✳✶✻✽◐◑◒◓]\ufe0f?(?:\s+|$)")


def strip_spinner(title: str) -> str:
    return _SPINNER.sub("", title).strip()


class PaneActor(Actor):
    def __init__(self, runtime: Runtime, held: Held, newborn: bool) -> None:
        super().__init__(
            f"pane {held.terminal_id}", Refused("pane_not_found", "the pane has closed")
        )
        self.terminal_id = held.terminal_id
        self.held = held
        self.screen = Screen(held, runtime.host, runtime.keeper.after_crash)
        self.input = InputQueue(held.master_fd, self._editor_in_front)
        self.output = OutputReader(held.master_fd, self.screen, runtime.traffic, self._on_output)
        self.notice_listeners: set[Callable[[notices.Notice], None]] = set()
        # Called once the process has exited and its output is on the screen, which then closes.
        self.exit_listeners: set[Callable[[], None]] = set()
        # Held by whoever is running a command in the pane's shell.
        self.shell_lock = trio.Lock()
        self.exited = Flag(raised=held.exit is not None)
        self.restored = False
        self.recent_input = RecentInput()
        self.screen_ready = trio.Event()
        self.agent = AgentActor(runtime, self)
        self.directory = DirectoryWatch(runtime, held)
        self._runtime = runtime
        self._newborn = newborn
        self._has_lived = False
        self._ready_by = trio.current_time() + SHELL_START_PATIENCE if newborn else None
        self._entered = Flag()
        self._foreground: int | None = None

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.agent.run, name=self.agent.name)
            await super().run()

    def stop(self) -> None:
        self.agent.stop()
        super().stop()

    async def live(self) -> None:
        if self._has_lived:
            self.screen.reopen()
        self._has_lived = True
        if not self._newborn:
            # One tape at a time, so that a restarted server answers while it catches up.
            async with self._runtime.replay_turn:
                await trio.sleep(SHELL_POLL_SECONDS)
                self._post_title(self.screen.terminal.title)
        self._pass_on()
        await move_off_disk(self._runtime.pane_files, self.terminal_id, self.screen.tape)
        self.screen_ready.set()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.output.run)
            nursery.start_soon(self.input.run)
            nursery.start_soon(self.directory.run)
            nursery.start_soon(self._look_after_enter)
            nursery.start_soon(settle_after_bursts, self.screen)
            nursery.start_soon(catch_up_in_silence, self.screen)
            while self.held.exit is None:
                await self.exited.wait()
            nursery.cancel_scope.cancel()
        await self.output.drain()
        for listener in self.exit_listeners:
            listener()
        await self._record_exit()

    async def _record_exit(self) -> None:
        exit = self.held.exit
        assert exit is not None
        command: Command = RecordExit(self.terminal_id, exit.code, exit.signal)
        if self.restored and self.recent_input.failed_to_start(exit):
            # A broken start-up file would otherwise close every pane of the session.
            why = f"the shell exited with status {exit.code} as it started"
            command = RecordRestore(self.terminal_id, why)
        elif self._outlives_a_shutdown() and not self.recent_input.explains(exit):
            await self._runtime.shutdown_watch.wait_out(exit)
        while True:
            try:
                await self._runtime.store.execute(command).done()
                return
            except Refused:
                await trio.sleep(RETRY_SECONDS)

    def _outlives_a_shutdown(self) -> bool:
        pane = self._runtime.store.newest.terminal_pane(self.terminal_id)
        return pane is not None and not pane.purpose.overlay

    def close(self) -> None:
        """Once it has stopped: let go of the PTY and the tape, for the keeper to release."""
        self.input.close()
        self.screen.close()
        self._runtime.bulletin.withdraw(stream.Title, self.terminal_id)

    # Input

    def type(self, data: bytes, failure: str = "pane_send_failed") -> None:
        """Queue input at once."""
        self.output.attend()
        self.input.put(data, failure)
        self.recent_input.note(data)
        if b"\r" in data or b"\n" in data:
            self._entered.set()
            self.agent.stir()

    @message
    async def send(
        self, encode: Callable[[Modes], bytes], failure: str = "pane_send_failed"
    ) -> None:
        """Queue a script's input. A shell that is still starting gets it at its first prompt."""
        await self.wait_for_shell()
        self.type(encode(self.screen.terminal.modes), failure)

    async def wait_for_shell(self) -> None:
        if self._ready_by is None:
            return
        with trio.move_on_at(self._ready_by) as patience:
            shell = processes.describe(self.held.pid)
            if shell is None or not _is_line_editor(shell):
                patience.cancel()
            while not self.screen.terminal.modes.bracketed_paste:
                if not shells.is_canonical(self.held.master_fd):
                    deadline = trio.current_time() + BRACKETS_PATIENCE
                    patience.deadline = min(patience.deadline, deadline)
                await trio.sleep(SHELL_POLL_SECONDS)
        self._ready_by = None

    def _editor_in_front(self) -> bool:
        leader = self.foreground_leader()
        return leader is not None and _is_line_editor(leader)

    # The processes

    def foreground_group(self) -> int | None:
        return None if self.screen.closed else processes.foreground_group(self.held.master_fd)

    def foreground_leader(self) -> processes.Process | None:
        group = self.foreground_group()
        return None if group is None else processes.describe(group)

    def foreground_cwd(self) -> str | None:
        group = self.foreground_group()
        return None if group is None else processes.cwd_of(group)

    def observe_again(self) -> None:
        self.directory.look_afresh()
        self.agent.reconsider()

    async def _look_after_enter(self) -> None:
        while True:
            await self._entered.wait()
            for delay in LOOKS_AFTER_ENTER:
                await trio.sleep(delay)
                self._look_around()
                if self._entered.raised:
                    break

    def _look_around(self) -> None:
        self._foreground = self.foreground_group()
        self.directory.look()
        for listener in self._runtime.activity_listeners:
            listener(self.terminal_id)

    # Output

    def _on_output(self) -> None:
        self.screen.last_output_at = now_ms()
        self.screen.fit()
        self._pass_on()
        if self.foreground_group() != self._foreground:
            self._look_around()
        self.screen.changed()

    def set_host(self, host: notices.Host) -> None:
        self.screen.set_host(host)
        if self.screen.tape.replayed:
            self._pass_on()

    def _pass_on(self) -> None:
        terminal = self.screen.terminal
        self.screen.tape.note_acted_on()
        if replies := terminal.take_replies():
            self.output.pace.interrupt()
            with contextlib.suppress(Refused):  # It asks without ever reading the answers.
                self.input.put(replies)
        for notice in terminal.take_notices():
            match notice:
                case notices.TitleChanged(title):
                    self._post_title(title)
                case notices.Directory(path):
                    self.directory.report(path)
                case notices.Clipboard(text):
                    self._runtime.bulletin.flash(stream.Copy(text))
                case notices.Bell():
                    self._runtime.bulletin.flash(stream.Bell(self.terminal_id))
            for listener in self.notice_listeners:
                listener(notice)

    def forget_signals(self) -> None:
        self.screen.tape.forget_signals()
        self._post_title("")

    def _post_title(self, title: str) -> None:
        posted = stream.Title(self.terminal_id, title, strip_spinner(title))
        self._runtime.bulletin.post(posted, self.terminal_id)


def _is_line_editor(process: processes.Process) -> bool:
    """An interactive shell with a line editor, rather than one that runs a script."""
    return (
        bool(process.argv)
        and shells.shell_name(process.argv[0]) in shells.LINE_EDITORS
        and shells.is_interactive(process.argv)
    )
