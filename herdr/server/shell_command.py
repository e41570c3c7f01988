"""Running a command in a pane's own shell, between two marks that the shell prints."""

import re
import secrets
from typing import NamedTuple

import trio

from herdr.actors.flag import listening
from herdr.actors.pane import PaneActor
from herdr.host import shells
from herdr.host.quoting import quote_words
from herdr.model import Refused
from herdr.server.line_watch import LineWatch, watching_lines
from herdr.terminal.keys import encode_key, encode_paste, parse_key

# Long enough for a prompt's own commands, such as `git status`, to finish.
BUSY_PATIENCE = 2.0
BUSY_POLL_SECONDS = 0.01
# A prompt that has stood this long with no closing mark means that the line was abandoned.
ABANDONED_SECONDS = 0.3
# A half-typed line must not run as part of ours. Without the space, bash beeps at an empty one.
CLEAR_LINE = ("ctrl+e", "space", "ctrl+u")
_UNTYPEABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Outcome(NamedTuple):
    exit_code: int
    output: str
    truncated: bool


async def run_in_shell(pane: PaneActor, command: str) -> Outcome:
    if control := _UNTYPEABLE.search(command):
        raise Refused("invalid_params", f"the command holds the control character {control[0]!r}")
    async with pane.shell_lock:
        await pane.wait_for_shell()
        shell, pid = await _idle_shell(pane)
        run = _Run(pane, shell, pid)
        with watching_lines(pane) as watch, listening(pane.exit_listeners, run.note_exit):
            try:
                return await run.finish(command, watch)
            except Refused:
                if run.last_words is None:
                    raise
                return run.last_words


async def _idle_shell(pane: PaneActor) -> tuple[str, int]:
    name = "nothing"
    with trio.move_on_after(BUSY_PATIENCE):
        while True:
            leader = pane.foreground_leader()
            if leader is not None and leader.argv:
                name = shells.shell_name(leader.argv[0])
                known = name == "fish" or name in shells.POSIX_SHELLS
                at_prompt = name not in shells.LINE_EDITORS or not shells.is_canonical(
                    pane.held.master_fd
                )
                if known and shells.is_interactive(leader.argv) and at_prompt:
                    return name, leader.pid
            await trio.sleep(BUSY_POLL_SECONDS)
    raise Refused(
        "pane_busy", f"the pane is running {name}; exec needs the prompt of a POSIX shell or fish"
    )


class _Run:
    def __init__(self, pane: PaneActor, shell: str, shell_pid: int) -> None:
        self._pane = pane
        self._shell = shell
        self._shell_pid = shell_pid
        self._name = secrets.token_hex(3)
        self._opening = f"[exec {self._name}]"
        self._closing = re.compile(rf"\[exec {self._name}: exit (\d+)\]")
        self._start = pane.screen.terminal.top_mark()
        self.last_words: Outcome | None = None

    def note_exit(self) -> None:
        """A command such as `exit 3` ends the shell, whose status is then the command's."""
        exit = self._pane.held.exit
        if exit is not None and exit.code is not None:
            lines = self._printed()
            if self._pane.screen.terminal.cursor_state()[0] == 0:
                lines.append("")
            outcome = self._outcome(exit.code, lines)
            # With no opening mark, the shell may have gone before it read the command.
            self.last_words = None if outcome.truncated else outcome

    async def finish(self, command: str, watch: LineWatch) -> Outcome:
        # An error in a special builtin would make dash drop the rest of the line.
        evaluate = "eval" if self._shell in ("fish", "zsh", "bash") else "command eval"
        # A tab is spelled out, since a line editor would take it for completion.
        tab = r"\t" if self._shell == "fish" else '''"$(printf '\\t')"'''
        quoted = tab.join(quote_words([part]) for part in command.split("\t"))
        # Each mark is put together by printf, so the echo of this line holds neither.
        self._enter(f"printf '[exec %s]\\n' {self._name}; {evaluate} {quoted}; {self._report()}")
        code = await self._exit_code(watch)
        lines = self._printed()
        if code is None:
            # Ctrl+C and the like end the whole line, but the shell still knows the status.
            self._enter(self._report())
            while (code := self._find_code(await watch.next_lines())) is None:
                pass
            lines[-1:] = [""]
        return self._outcome(code, lines)

    def _printed(self) -> list[str]:
        return self._pane.screen.terminal.lines_since(self._start)

    def _outcome(self, code: int, lines: list[str]) -> Outcome:
        _, opened, output = "\n".join(lines).rpartition(self._opening + "\n")
        return Outcome(code, self._closing.split(output)[0], truncated=not opened)

    def _report(self) -> str:
        status = "$status" if self._shell == "fish" else "$?"
        return f"printf '[exec %s: exit %d]\\n' {self._name} {status}"

    def _enter(self, line: str) -> None:
        modes = self._pane.screen.terminal.modes
        # The leading space keeps it out of the history of shells that are set up for that.
        pasted = encode_paste(f" {line}", modes)
        *clearing, enter = (encode_key(parse_key(key), modes) for key in (*CLEAR_LINE, "enter"))
        self._pane.type(b"".join([*clearing, pasted, enter]))

    def _find_code(self, lines: list[str]) -> int | None:
        found = self._closing.search("\n".join(lines))
        return int(found[1]) if found else None

    async def _exit_code(self, watch: LineWatch) -> int | None:
        """None if the shell is back at its prompt without having printed the closing mark."""
        prompt, begun = None, False
        while True:
            with trio.move_on_after(ABANDONED_SECONDS if begun else float("inf")) as quiet:
                lines = await watch.next_lines()
            if quiet.cancelled_caught:
                if self._at_prompt(prompt) and not watch.has_news:
                    return None
                continue
            if (code := self._find_code(lines)) is not None:
                return code
            if prompt is None and lines:
                prompt = lines[0].partition(" printf '[exec")[0].rstrip()
            begun = begun or any(self._opening in line for line in lines)

    def _at_prompt(self, prompt: str | None) -> bool:
        if self._pane.foreground_group() != self._shell_pid:
            return False
        terminal = self._pane.screen.terminal
        if terminal.modes.bracketed_paste:
            return True
        return bool(prompt) and terminal.lines_since(terminal.mark())[-1:] == [prompt]
