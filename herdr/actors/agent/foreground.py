"""What is in a pane's foreground. Looking costs little, and stops soon after the output does."""

import math
import os

from herdr.actors.runtime import Runtime
from herdr.agents.identify import Identity, identify
from herdr.host import liveness, processes, shells
from herdr.host.process_tree import descendants
lazy from herdr.actors.pane import PaneActor

# A command can start, or a wrapper start the agent, and print nothing. Seconds after the output.
LOOKS_AT_SHELL = (0.1, 0.6)
LOOKS_AT_JOB = (0.1, 0.6, 1.5, 4.0)
LONGEST_GAP_DURING_OUTPUT = 1.0
# A job that keeps printing and stays the same is probed ever less often: after this share of the
# time for which it has done so.
BACK_OFF, LONGEST_BACK_OFF = 0.5, 3.0
SHELLS = shells.POSIX_SHELLS | shells.LINE_EDITORS | {"csh", "powershell", "cmd"}


class Foreground:
    def __init__(self, runtime: Runtime, pane: PaneActor) -> None:
        self.members: list[processes.Process] = []
        self.identity: Identity | None = None
        self.group: int | None = None
        self._runtime = runtime
        self._pane = pane
        self._terminal_group: int | None = None
        self._probed_at = -math.inf
        self._active_at = -math.inf
        self._steady_since = math.inf
        self.rest = 0.0
        """The least time from one probe to the next, unless the foreground group changes."""

    @property
    def due(self) -> float:
        if self.identity:
            return math.inf
        delays = LOOKS_AT_SHELL if self.shell and len(self.members) == 1 else LOOKS_AT_JOB
        later = (self._active_at + delay for delay in delays)
        due = next((time for time in later if time > self._probed_at), math.inf)
        return max(due, self._probed_at + self.rest)

    @property
    def shell(self) -> str | None:
        """The name of the interactive shell that leads the foreground, if one does."""
        if self.identity or not (self.members and (argv := self.members[0].argv)):
            return None
        name = shells.shell_name(argv[0])
        return name if name in SHELLS and shells.is_interactive(argv) else None

    def shell_awaits_command(self) -> bool:
        master_fd = self._pane.held.master_fd
        alone = len(self.members) == 1
        if self.shell in shells.LINE_EDITORS:
            # fish keeps its background helpers in its own group.
            prompting = alone or self._pane.screen.terminal.modes.bracketed_paste
            reading = prompting and not shells.is_canonical(master_fd)
        else:
            reading = alone and self.shell is not None
        return (
            reading
            and not liveness.unread_input(master_fd)
            and not liveness.is_runnable(self.members[0].pid)
        )

    def note_activity(self, now: float) -> None:
        if now - self._active_at > LONGEST_GAP_DURING_OUTPUT:
            self._steady_since, self.rest = now, 0.0
        self._active_at = now

    @property
    def has_other_group(self) -> bool:
        return self._pane.foreground_group() != self._terminal_group

    def needs_probe(self, now: float) -> bool:
        overdue = now >= self._probed_at + max(LONGEST_GAP_DURING_OUTPUT, self.rest)
        return (
            now >= self.due
            or (overdue and self._active_at > self._probed_at)
            or self.has_other_group
        )

    def probe(self, now: float) -> None:
        self._probed_at, before = now, self.members
        self._terminal_group = self._pane.foreground_group()
        self.group = self._terminal_group or self._guess_group()
        shell_pid = self._pane.held.pid
        self.members = processes.group_members(self.group, shell_pid) if self.group else []
        self.identity = identify(self._runtime.kinds, self.members, processes.environ_of)
        if self.members != before or self.shell or self.identity:
            self._steady_since = now
        self.rest = min(max(0, self._active_at - self._steady_since) * BACK_OFF, LONGEST_BACK_OFF)

    def _guess_group(self) -> int | None:
        """Some sandboxes' kernels name no foreground group: take the shell's newest job."""
        if os.environ.get("HERDR_PROCESS_DETECTION") != "child-groups":
            return None
        shell_pid = self._pane.held.pid
        jobs = filter(liveness.leads_group, set(descendants({shell_pid})) - {shell_pid})
        return max(jobs, key=liveness.started_at, default=shell_pid)
