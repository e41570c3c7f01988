"""The agent actor. Every pane has one, which output wakes. It has no tick."""

import contextlib
import math
from collections.abc import Callable

import trio

from herdr.actors.actor import Actor
from herdr.actors.agent.foreground import Foreground
from herdr.actors.agent.history import History
from herdr.actors.agent.launching import Launcher
from herdr.actors.agent.prompting import Prompter
from herdr.actors.agent.sight import Sight, screen_of
from herdr.actors.flag import Flag, listening
from herdr.actors.runtime import Runtime
from herdr.events.agents import Process
from herdr.host import liveness, processes
from herdr.model import Refused
from herdr.model.agent_state import Agent
from herdr.model.launches import RecordDeparture, RecordProcess
from herdr.terminal import notices
lazy from herdr.actors.pane import PaneActor

# The least time between two looks, so that a flood costs no more than a trickle.
PAUSE_WITH_AGENT = 0.004
PAUSE_WITHOUT = 0.05
PAUSE_IN_A_CROWD = 0.25
# How long an agent that only its hook knows of outlives the command that reported it.
REPORTED_AGENT_GRACE = 1.5
# A reboot may kill an agent just before the server, and its conversation must still be on record.
# So an exit is not recorded at once, unless it comes within QUIT_SECONDS of some input.
SHUTDOWN_GRACE = 0.4
QUIT_SECONDS = 3.0
LEFTOVER_ROWS = 3
# An agent that waits for a processor gets this much of one, or this long, to draw what it owes.
FAIR_CPU_SECONDS = 0.05
STARVED_PATIENCE = 10.0
STARVED_POLL_SECONDS = 0.01


class AgentActor(Actor):
    """Its mailbox takes whatever types into the agent, so that no two of those interleave."""

    def __init__(self, runtime: Runtime, pane: PaneActor) -> None:
        super().__init__(
            f"agent of {pane.terminal_id}", Refused("agent_not_running", "the pane has closed")
        )
        self.runtime = runtime
        self.pane = pane
        self.foreground = Foreground(runtime, pane)
        self.sight: Sight | None = None
        self.launcher = Launcher(self)
        self.prompter = Prompter(self)
        self.history = History(self)
        self.oriented = trio.Event()
        """A new server answers before this is set, when it has not yet looked at the pane."""
        self._stirred = Flag()
        self._process_changed = Flag()
        self._looked = trio.lowlevel.ParkingLot()
        self._watched: Process | None = None
        self._departed = Agent()
        self._leftover = ""
        self._reported_from_command = False
        self._command_ended_at = self._left_at = self._next_look = math.inf
        self._looked_at = -math.inf
        self._sleep = trio.CancelScope()

    @property
    def state(self) -> Agent:
        """The newest, which may not be durable yet. Raises Refused once the pane has closed."""
        pane = self.runtime.store.newest.terminal_pane(self.pane.terminal_id)
        if pane is None or self.pane.screen.closed or self.pane.held.exit is not None:
            raise self._refusal()
        return pane.agent

    @property
    def in_front(self) -> bool:
        process = self.state.process
        return process is not None and process.pid in [each.pid for each in self.foreground.members]

    async def live(self) -> None:
        self.sight = self._watched = None
        with (
            listening(self.pane.screen.watchers, self._on_output),
            listening(self.pane.notice_listeners, self._on_notice),
        ):
            await self.pane.screen_ready.wait()
            self.look(probe=True)
            self.oriented.set()
            self.note_report()  # For one that an earlier server took.
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._watch_for_exit)
                nursery.start_soon(self.launcher.resume_when_due)
                while True:
                    with trio.move_on_at(self._next_look) as self._sleep:
                        await self._stirred.wait()
                    self.look()
                    await trio.sleep(self._pause())

    def stop(self) -> None:
        super().stop()
        self.oriented.set()
        self._looked.unpark_all()

    def stir(self) -> None:
        """Have it look soon."""
        if not self._stirred.raised:
            self.foreground.note_activity(trio.current_time())
            self._stirred.set()

    def _on_output(self) -> None:
        if self.sight and self.pane.output.pace.lost_in_crowd:
            due = self._looked_at + PAUSE_IN_A_CROWD
            self._sleep.deadline = self._next_look = min(self._next_look, due)
            self.foreground.note_activity(trio.current_time())
            return
        # More of the same from a job that is no agent can wait for the look that is due.
        front = self.foreground
        if front.rest and self._next_look < math.inf and self._pause() == PAUSE_WITHOUT:
            front.note_activity(trio.current_time())
            if front.rest and not (self._looked or front.has_other_group):
                return
        self.stir()

    def note_report(self) -> None:
        """A hook's report has been taken."""
        self._reported_from_command |= (
            self.foreground.shell is None or len(self.foreground.members) > 1
        )
        if self.sight:
            self.sight.note_report()
        self.stir()

    def reconsider(self) -> None:
        """The rules have changed, or what was observed could not be stored."""
        if self.sight:
            self.sight.use(self.runtime.kinds.find(self.sight.kind.id) or self.sight.kind)
        self.look(probe=True)
        self.stir()

    def look(self, probe: bool = False) -> None:
        """Bring the journal up to date with the pane. `probe` looks at its processes afresh."""
        self._next_look = math.inf
        with contextlib.suppress(Refused):  # The pane is closing, or is a popup.
            now = self._looked_at = trio.current_time()
            # A loading agent may have handed the work to a child that it has only just started.
            loading = self.sight is not None and self.state.starting and now >= self.sight.due
            if probe or loading or self._left_at < math.inf or self.foreground.needs_probe(now):
                self.foreground.probe(now)
                self._follow_process(now)
            self.launcher.follow(now)
            self._follow_reported_agent(now)
            self._follow_screen(now)
            self._next_look = self._due()
        self._sleep.deadline = self._next_look
        self._looked.unpark_all()

    async def until(
        self, condition: Callable[[], object], patience: float = math.inf, steady: float = 0
    ) -> bool:
        """Whether `condition` came true in time, and then stayed so for `steady` seconds."""
        deadline, true_since = trio.current_time() + patience, math.inf
        while True:
            now = trio.current_time()
            true_since = min(true_since, now) if condition() else math.inf
            if now >= true_since + steady:
                return True
            if now >= deadline and true_since == math.inf:
                if not patience:
                    return False
                await self.catch_up()
                patience = 0
                continue
            with trio.move_on_at(deadline if true_since == math.inf else true_since + steady):
                await self._looked.park()

    async def catch_up(self) -> None:
        """On a busy machine, time passes in which neither the agent nor our reading of it runs."""
        pids = [member.pid for member in self.foreground.members]
        enough = liveness.cpu_seconds(pids) + FAIR_CPU_SECONDS
        with trio.move_on_after(STARVED_PATIENCE):
            while (  # noqa: ASYNC110
                not self.pane.screen.closed
                and liveness.is_catching_up(self.pane.held.master_fd, pids)
                and liveness.cpu_seconds(pids) < enough
            ):
                await trio.sleep(STARVED_POLL_SECONDS)
        self.look()

    def forget_last_program(self) -> None:
        """What it left on the screen, and in its signals, says nothing about the next."""
        terminal = self.pane.screen.terminal
        screen, (col, row, _, _) = screen_of(terminal), terminal.cursor_state()
        rows = screen.text.split("\n")
        before_cursor = "\n".join([*rows[:row], *(each[:col] for each in rows[row : row + 1])])
        self._leftover = "\n".join(before_cursor.rstrip(" \n").split("\n")[-LEFTOVER_ROWS:])
        if screen.status_reports or screen.progress or (self.sight and screen.title):
            self.pane.forget_signals()

    def _due(self) -> float:
        return min(
            self.foreground.due,
            self.launcher.due,
            self.sight.due if self.sight else math.inf,
            self._command_ended_at + REPORTED_AGENT_GRACE,
            self._left_at + SHUTDOWN_GRACE,
        )

    def _pause(self) -> float:
        if self.prompter.awaits_turn:
            return 0
        return PAUSE_WITH_AGENT if self.sight or self.launcher.due < math.inf else PAUSE_WITHOUT

    def _follow_process(self, now: float) -> None:
        if self.launcher.restarting:
            return
        front, terminal = self.foreground, self.pane.terminal_id
        known, found = self.state.process, front.identity
        if not (known and self._has_left(known)):
            self._left_at = math.inf
        else:
            self._left_at = min(self._left_at, now)
            expected = found or self.pane.recent_input.age < QUIT_SECONDS
            if not expected and now < self._left_at + SHUTDOWN_GRACE:
                return
            self._left_at, self._departed = math.inf, self.state
            self.forget_last_program()
            self.runtime.observe(RecordDeparture(terminal))
            known = self.sight = None
        if found and not known:
            process = Process(found.kind.id, found.pid)
            was = self._departed if self._departed.process == process else None
            self.runtime.observe(RecordProcess(terminal, process, self.runtime.host_focused, was))
            if was is None:
                self.launcher.note_arguments(found)
        elif front.shell and not known and (self.state.generation or self._has_stale_reports()):
            self.forget_last_program()

    def _has_left(self, process: Process) -> bool:
        front = self.foreground
        return (
            (front.identity is not None and front.identity.kind.id != process.kind)
            or (front.shell is not None and front.group == self.pane.held.pid)
            or not (self.in_front or processes.describe(process.pid))
        )

    def _has_stale_reports(self) -> bool:
        return bool(self.pane.screen.terminal.status_reports)

    def _follow_reported_agent(self, now: float) -> None:
        agent = self.state
        if agent.process or not agent.authority:
            self._reported_from_command = False
        if not (self._reported_from_command and self.foreground.shell):
            self._command_ended_at = math.inf
        elif now < self._command_ended_at + REPORTED_AGENT_GRACE:
            self._command_ended_at = min(self._command_ended_at, now)
        else:
            self._command_ended_at = math.inf
            self.runtime.observe(RecordDeparture(self.pane.terminal_id))

    def _follow_screen(self, now: float) -> None:
        process = self.state.process
        if process != self._watched:
            self._watched, self.sight = process, None
            self.history.begin(process)
            self._process_changed.set()
        if process and not self.sight and (kind := self.runtime.kinds.find(process.kind)):
            self.sight = Sight(self.runtime, self.pane, kind, self._leftover)
        keep = bool(self.sight and self.sight.kind.program.keeps_history_on_clear)
        if self.pane.screen.tape.replayed and keep != self.pane.screen.terminal.keep_history_on_3j:
            self.pane.screen.tape.keep_history_on_3j(keep)
        if self.sight and not self.launcher.restarting and self._left_at == math.inf:
            self.sight.look(self.state, [member.pid for member in self.foreground.members], now)
            self.history.follow(self.state, self.sight)

    def _on_notice(self, notice: notices.Notice) -> None:
        if self.sight:
            with contextlib.suppress(Refused):
                self.sight.notice(notice, self.state)

    async def _watch_for_exit(self) -> None:
        """An agent inside a wrapper can end with no output and no change of foreground."""
        while True:
            async with trio.open_nursery() as nursery:
                if self._watched:
                    nursery.start_soon(self._look_after_exit, self._watched.pid)
                await self._process_changed.wait()
                nursery.cancel_scope.cancel()

    async def _look_after_exit(self, pid: int) -> None:
        with contextlib.suppress(OSError), liveness.exit_descriptor(pid) as descriptor:
            await trio.lowlevel.wait_readable(descriptor)
        self.look(probe=True)
