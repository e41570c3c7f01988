"""Typing an agent's command into a pane's shell: to start it, resume it or restart it."""

import contextlib
import logging
import math
import os
import signal
from collections.abc import AsyncIterator, Sequence

import trio

from herdr.actors.agent.sight import screen_of
from herdr.actors.flag import Flag
from herdr.agents.identify import Identity
from herdr.agents.resume import repeatable_options, resume_argv
from herdr.host import processes, shells
from herdr.host.clock import now_ms
from herdr.host.quoting import quote_words
from herdr.model import Change, Command, Refused
from herdr.model.agent_state import Agent
from herdr.model.launches import ExpireLaunch, ParkAgent, RecordDeparture, ResumeAgent
from herdr.terminal.keys import encode_paste
lazy from herdr.actors.agent.actor import AgentActor

log = logging.getLogger(__name__)

# Long enough for a prompt's own commands, or a slow start-up file, to finish.
PROMPT_PATIENCE = 2.0
RESUME_PATIENCE = 30.0
# A script that has seen a job's last line is often ahead of that job's exit.
JOB_PATIENCE = 0.25
# Nothing signals that a shell has gone back to reading, so a launch is watched at this interval.
POLL_SECONDS = 0.02
FAILED_AFTER = 0.3
EXIT_PATIENCE = 3.0
# Wipes a half-typed command. The space keeps an empty line from ringing the bell.
WIPE_LINE = b" \x05\x15"
CLEAR_SCREEN = b"\x0c"


class Launcher:
    def __init__(self, actor: AgentActor) -> None:
        self.due = math.inf
        self.restarting = False
        self._actor = actor
        self._runtime = actor.runtime
        self._terminal = actor.pane.terminal_id
        self._typing = False
        self._at_prompt_since = math.inf
        self._resume_due = Flag()

    def follow(self, now: float) -> None:
        """End a launch whose command has ended, or whose time has run out."""
        agent, self.due = self._actor.state, math.inf
        if agent.parked and agent.parked.due:
            self._resume_due.set()
        if agent.launch is None or self._typing:
            self._at_prompt_since = math.inf
            return
        if agent.launch.deadline is not None:
            left = (agent.launch.deadline - now_ms()) / 1000
            self.due = now + max(left, POLL_SECONDS)
            if left <= 0:
                self._runtime.observe(ExpireLaunch(self._terminal))
        if agent.label is None:
            self.due = now + POLL_SECONDS
            at_prompt = self._actor.foreground.shell_awaits_command()
            self._at_prompt_since = min(self._at_prompt_since, now) if at_prompt else math.inf
            if now - self._at_prompt_since > FAILED_AFTER:
                self._runtime.observe(RecordDeparture(self._terminal))

    async def start(
        self, command: Command, argv: Sequence[str], options: list[str], cause: str, key: str | None
    ) -> Change:
        async def work() -> Change:
            await self._wait_for_prompt(PROMPT_PATIENCE, JOB_PATIENCE)
            await self._keep_options(options)
            async with self._launching(command, argv, cause, key) as change:
                return change

        return await self._actor.ask(work)

    async def restart(self, cause: str, key: str | None) -> Change:
        """End the agent, if it runs, and bring its conversation back in a new process."""

        async def work() -> Change:
            argv = self.resume_command(self._actor.state)
            if self._actor.state.parked is None:
                await self._end_agent()
            await self._wait_for_prompt(PROMPT_PATIENCE)
            async with self._launching(ResumeAgent(self._terminal), argv, cause, key) as change:
                return change

        return await self._actor.ask(work)

    async def resume_when_due(self) -> None:
        """The launch is recorded before the shell is up, so that scripts can wait for it."""
        await self._resume_due.wait()
        settings = self._runtime.config.session

        async def work() -> None:
            argv = self.resume_command(self._actor.state)
            async with self._launching(ResumeAgent(self._terminal), argv, "agent.resume", None):
                await self._wait_for_prompt(RESUME_PATIENCE)
                async with self._runtime.resume_turn:
                    await trio.sleep(settings.startup_per_agent_delay_ms / 1000)

        try:
            if settings.resume_agents_on_restore:
                await self._actor.ask(work)
        except Refused as refusal:
            log.warning("the agent of %s is not resumed: %s", self._terminal, refusal)

    def resume_command(self, agent: Agent) -> list[str]:
        """An agent with no conversation on record starts a new one, with the same options."""
        secrets = self._runtime.pane_files.read(self._terminal)
        if agent.resume_source and secrets.resume_argv:
            return secrets.resume_argv
        label = agent.parked.label if agent.parked else agent.label
        kind = self._runtime.kinds.find(agent.process.kind if agent.process else label or "")
        if kind is None:
            raise Refused("agent_not_ready", "the agent is of no known kind, so it has no command")
        options = repeatable_options(kind, secrets.agent_options)
        resumed = agent.conversation and resume_argv(kind, agent.conversation.value, options)
        return resumed or [kind.executable, *options]

    def note_arguments(self, found: Identity) -> None:
        """Keep the options of an agent that was started by hand."""
        if not self._actor.state.launched:
            options = repeatable_options(found.kind, found.arguments)
            self._runtime.nursery.start_soon(self._keep_options, options)

    async def _keep_options(self, options: list[str]) -> None:
        await self._runtime.pane_files.update(self._terminal, agent_options=options)

    async def _wait_for_prompt(self, patience: float, job_patience: float = math.inf) -> None:
        actor, front = self._actor, self._actor.foreground
        await actor.pane.wait_for_shell()
        job_deadline = trio.current_time() + job_patience
        with trio.move_on_after(patience):
            while True:
                actor.look(probe=True)
                if front.shell_awaits_command():
                    return
                runs_job = front.members and not front.shell
                if actor.state.process or (runs_job and trio.current_time() > job_deadline):
                    break
                await trio.sleep(POLL_SECONDS)
        running = front.members[-1].name if front.members else "nothing"
        raise Refused("agent_pane_busy", f"the pane runs {running}, not a shell at its prompt")

    @contextlib.asynccontextmanager
    async def _launching(
        self, command: Command, argv: Sequence[str], cause: str, key: str | None
    ) -> AsyncIterator[Change]:
        """Record the launch on the way in, and type its command on the way out."""
        actor = self._actor
        self._typing = True
        try:
            yield await self._runtime.store.execute(command, cause, key).done()
            actor.forget_last_program()
            actor.pane.type(self._command_line(argv), "agent_start_input_failed")
            await actor.pane.input.written()
        finally:
            self._typing = False
            actor.stir()

    def _command_line(self, argv: Sequence[str]) -> bytes:
        shell, line = self._actor.foreground.shell, quote_words(argv)
        terminal = self._actor.pane.screen.terminal
        # An agent that was killed may have left modes on that this shell never asked for.
        if shell in shells.LINE_EDITORS:
            typed = encode_paste(line, terminal.modes)
        else:
            typed = line.encode()
        if shell not in shells.POSIX_SHELLS | {"fish"}:
            return typed + b"\r"
        edits = shell in shells.LINE_EDITORS or shells.is_canonical(self._actor.pane.held.master_fd)
        # It may also have left its input box around the cursor, to pass for the new agent's.
        below_cursor = screen_of(terminal).text.splitlines()[terminal.cursor_state()[1] + 1 :]
        littered = shell in shells.LINE_EDITORS and any(below_cursor)
        return CLEAR_SCREEN * littered + WIPE_LINE * edits + typed + b"\n"

    async def _end_agent(self) -> None:
        actor = self._actor
        actor.look(probe=True)
        group, process = actor.foreground.group, actor.state.process
        if group is None or group == actor.pane.held.pid or actor.foreground.shell:
            raise Refused("agent_pane_unavailable", "the agent is not a job of the pane's shell")
        if process and not actor.in_front:
            raise Refused("agent_not_ready", "another program is in front of the agent")
        pids = [member.pid for member in actor.foreground.members]
        self.restarting = True
        try:
            for stop in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(OSError):
                    os.killpg(group, stop)
                with trio.move_on_after(EXIT_PATIENCE):
                    while any(map(processes.describe, pids)):  # noqa: ASYNC110
                        await trio.sleep(POLL_SECONDS)
                    break
            actor.forget_last_program()
            self._runtime.store.execute(ParkAgent(self._terminal))
        finally:
            self.restarting = False
