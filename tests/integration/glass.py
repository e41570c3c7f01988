"""The interface in a real terminal: tmux on a private socket, driven by bytes and read as text."""

import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from herdr.terminal.cells import cells_of
from tests.integration.harness import HERDR, wait_until

PREFIX, ESC, ENTER = "\x02", "\x1b[27u", "\r"
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
PAGE_UP, PAGE_DOWN, SHIFT_TAB = "\x1b[5~", "\x1b[6~", "\x1b[Z"
LEFT_BUTTON, MIDDLE_BUTTON, RIGHT_BUTTON, WHEEL_UP, WHEEL_DOWN = 0, 1, 2, 64, 65
WITH_ALT, WITH_CTRL, MOTION = 8, 16, 32
QUIET = "onboarding = false\n"

_TMUX_CONFIG = """
set -g status off
set -g escape-time 0
set -g set-clipboard on
set -g default-terminal xterm-256color
set -g default-shell /bin/sh
"""


class Glass:
    """`herdr ARGUMENTS` under a shell that stays, and prints `exit N`, when it ends."""

    def __init__(self, tmux, session, *arguments, size=(100, 30), env=None):
        self.session = session
        self._directory = tempfile.TemporaryDirectory(prefix="glass", dir="/tmp")
        self.directory = Path(self._directory.name)
        (self.directory / "conf").write_text(_TMUX_CONFIG)
        self._tmux = [tmux, "-u", "-S", self.directory / "socket", "-f", self.directory / "conf"]
        self._env = session.env | {"HERDR_DISABLE_SOUND": "1"} | (env or {})
        self._env = {name: value for name, value in self._env.items() if value is not None}
        script = f'{shlex.join([HERDR, *arguments])}; echo "exit $?"; exec sh'
        cols, rows = map(str, size)
        self.tmux("new-session", "-d", "-x", cols, "-y", rows, "-c", session.home, script)

    def close(self):
        subprocess.run([*self._tmux, "kill-server"], env=self._env, capture_output=True)
        self._directory.cleanup()

    def tmux(self, *arguments):
        command = [*self._tmux, *arguments]
        return subprocess.run(
            command, env=self._env, check=True, capture_output=True, text=True
        ).stdout

    def variable(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    # Reading

    def lines(self):
        return self.tmux("capture-pane", "-p").splitlines()

    def text(self):
        return "\n".join(self.lines())

    def styled(self):
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def until(self, condition, what=""):
        """The first true value of `condition`, which gets the screen's text."""

        def check():
            self._last = self.text()
            assert "Traceback" not in self._last, self.tmux("capture-pane", "-p", "-S", "-200")
            return condition(self._last)

        return wait_until(check, lambda: f"for {what or condition} in:\n{self._last}")

    def sees(self, *texts):
        self.until(lambda screen: all(text in screen for text in texts), texts)
        return self

    def matches(self, pattern):
        return self.until(lambda screen: re.search(pattern, screen, re.M), pattern)

    def lacks(self, text):
        self.until(lambda screen: text not in screen, f"no {text!r}")
        return self

    def find(self, text, nth=0):
        """The column and row where `text` shows."""

        def places(screen):
            return [
                (len(cells_of(line[: match.start()])), row)
                for row, line in enumerate(screen.split("\n"))
                for match in re.finditer(re.escape(text), line)
            ][nth:]

        return self.until(places, text)[0]

    def copied(self, text):
        def newest():
            return self.tmux("show-buffer") if self.tmux("list-buffers") else None

        wait_until(
            lambda: newest() == text, lambda: f"for {text!r}; the clipboard has {newest()!r}"
        )

    # Acting

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))
        return self

    def prefix(self, keys):
        return self.type(PREFIX + keys)

    def paste(self, text):
        return self.type(f"\x1b[200~{text}\x1b[201~")

    def mouse(self, button, cell, release=False):
        return self.type(report(button, cell, release))

    def click(self, target, button=LEFT_BUTTON, times=1):
        cell = self.find(target) if isinstance(target, str) else target
        return self.type((report(button, cell) + report(button, cell, release=True)) * times)

    def drag(self, start, end):
        return self.type(report(0, start) + report(MOTION, end) + report(0, end, release=True))

    def resize(self, cols, rows):
        self.tmux("resize-window", "-x", str(cols), "-y", str(rows))
        return self


def report(button, cell, release=False):
    return f"\x1b[<{button};{cell[0] + 1};{cell[1] + 1}{'m' if release else 'M'}"
