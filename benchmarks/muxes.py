"""herdr, tmux and zellij, each with its default look, in a home of its own.

with Herdr(options) as herdr:
    herdr.start()                   # a server alone, or
    glass = herdr.attach(hidden)    # a client too, showing a shell
    herdr.json("pane", "list")
"""

import json
import os
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from benchmarks.glass import Glass
from benchmarks.harness import Options, wait_until

PROMPT = "ready>"


class Mux(ABC):
    name: str

    def __init__(self, options: Options) -> None:
        self.program = self._find(options)
        # Short, because socket paths are.
        self._directory = tempfile.TemporaryDirectory(prefix="bench", dir="/tmp")
        self.home = Path(self._directory.name)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "TMUX_TMPDIR": str(self.home),
            "ZELLIJ_SOCKET_DIR": str(self.home / "z"),
            "PATH": os.environ["PATH"],
            "SHELL": "/bin/sh",
            "ENV": str(self.write("shrc", f"PS1='{PROMPT}'\n")),
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        self._glass: Glass | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            processes = self.processes()
            self._stop()
            if self._glass:
                self._glass.close()
            for straggler in psutil.wait_procs(processes, timeout=3)[1]:
                straggler.kill()
        finally:
            self._directory.cleanup()

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def run(self, *arguments: str, check: bool = True) -> str:
        """Run one of the multiplexer's commands."""
        command = [str(self.program), *arguments]
        return subprocess.run(
            command, env=self.env, cwd=self.home, check=check, stdout=subprocess.PIPE, text=True
        ).stdout

    def attach(self, hidden: Sequence[str] = ()) -> Glass:
        """A client that shows a shell. Each of the `hidden` commands runs in a tab of its own."""
        self._glass = Glass([str(self.program), *self._prepare(hidden)], self.env, self.home)
        self._glass.wait_for_screen(PROMPT)
        self._glass.drain(1)
        return self._glass

    def processes(self) -> list[psutil.Process]:
        """The multiplexer's own: those with this home whose command names it. Not its panes'."""
        return [
            process
            for process in psutil.process_iter(["environ", "cmdline"])
            if (process.info["environ"] or {}).get("HOME") == str(self.home)
            and self.name in " ".join(process.info["cmdline"] or ())
            and process.info["environ"].get(self._set_in_panes) is None
        ]

    _set_in_panes: str

    def _find(self, options: Options) -> Path:
        return options.tool(self.name)

    @abstractmethod
    def _prepare(self, hidden: Sequence[str]) -> list[str]:
        """Arrange the session, and return the arguments that attach to it."""

    @abstractmethod
    def _stop(self) -> None: ...


class Herdr(Mux):
    name = "herdr"
    _set_in_panes = "HERDR_PANE_ID"
    _keeper: subprocess.Popen[bytes] | None = None

    def _find(self, options: Options) -> Path:
        return Path(sys.executable).with_name("herdr")

    @property
    def directory(self) -> Path:
        """Of the session: its socket, journal and configuration."""
        return self.home / ".config" / "herdr"

    def json(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments))["result"]

    def start(self, config: str = "") -> None:
        self.write(".config/herdr/config.toml", f"onboarding = false\n{config}")
        self._keeper = subprocess.Popen(
            [self.program, "server"], env=self.env, cwd=self.home, stderr=subprocess.DEVNULL
        )
        wait_until((self.directory / "herdr.sock").exists, "the server's socket")

    def _prepare(self, hidden: Sequence[str]) -> list[str]:
        if self._keeper is None:
            self.start()
        if not self.json("workspace", "list")["workspaces"]:
            self.run("workspace", "create", "--focus")
        for command in hidden:
            pane = self.json("tab", "create", "--no-focus")["root_pane"]["pane_id"]
            self.run("pane", "run", pane, f"exec {command}")
        return []

    def _stop(self) -> None:
        if self._keeper:
            self._keeper.terminate()
            self._keeper.wait()


class Tmux(Mux):
    name = "tmux"
    _set_in_panes = "TMUX_PANE"

    def _prepare(self, hidden: Sequence[str]) -> list[str]:
        configuration = self.write("conf", "set -g default-command 'exec /bin/sh'\n")
        self.run("-f", str(configuration), "new-session", "-d", "-x", "160", "-y", "44")
        for command in hidden:
            self.run("new-window", "-d", f"exec {command}")
        return ["attach"]

    def _stop(self) -> None:
        self.run("kill-server", check=False)


class Zellij(Mux):
    name = "zellij"
    _set_in_panes = "ZELLIJ_PANE_ID"

    def _prepare(self, hidden: Sequence[str]) -> list[str]:
        self.write(
            ".config/zellij/config.kdl", "show_startup_tips false\nshow_release_notes false\n"
        )
        layout = [
            "layout {",
            "default_tab_template {",
            'pane size=1 borderless=true { plugin location="tab-bar"; }',
            "children",
            'pane size=1 borderless=true { plugin location="status-bar"; }',
            "}",
            "tab focus=true { pane; }",
            *(
                f'tab {{ pane command="sh" {{ args "-c" {json.dumps(f"exec {command}")}; }}; }}'
                for command in hidden
            ),
            "}",
        ]
        path = self.write("layout.kdl", "\n".join(layout))
        return ["--session", "bench", "--new-session-with-layout", str(path)]

    def _stop(self) -> None:
        self.run("kill-session", "bench", check=False)


MUXES = (Herdr, Tmux, Zellij)
