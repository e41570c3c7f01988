"""The same bytes through real tmux and through our terminal must give the same screen."""

import os
import random
import shlex
import subprocess
import sys
import time

import pytest

from herdr.terminal import pen
from herdr.terminal.emulator import Terminal
from tests.programs import need

CASES = int(os.environ.get("TMUX_CASES", "120"))


class Tmux:
    def __init__(self, directory):
        self.directory = directory
        configuration = directory / "conf"
        configuration.write_text("set -g status off\nset -g default-terminal xterm-256color\n")
        self._command = [need("tmux"), "-u", "-S", "s", "-f", configuration]

    def __call__(self, *arguments):
        return subprocess.run(
            [*self._command, *map(str, arguments)],
            cwd=self.directory,
            env={**os.environ, "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"},
            capture_output=True,
            check=True,
        ).stdout

    def start(self, name, cols, rows, script):
        self("new-session", "-d", "-s", name, "-x", cols, "-y", rows, script)

    def look(self, name, cols, rows):
        """The pane's title, and its screen with colours and cursor."""
        form = "#{cursor_x} #{cursor_y} #{pane_title}"
        shown = self("display", "-pt", f"{name}:", form, ";", "capture-pane", "-pet", f"{name}:")
        head, *lines = shown.removesuffix(b"\n").split(b"\n")
        x, y, title = head.decode().split(" ", 2)
        copy = Terminal(cols, rows)
        copy.feed(b"\x1b)0" + b"\r\n".join(lines))
        return title, (looks(copy), (min(int(x), cols - 1), int(y)))


def looks(terminal):
    """Each row's text, and the pens of all but its blanks, which tmux's capture trims."""
    return [
        (
            row.text.rstrip(" "),
            [pen.parameters_of(p) for c, p in zip(row.cells, row.pens, strict=True) if c.strip()],
        )
        for row in terminal.rows_in_view()
    ]


def ours(data, cols, rows):
    terminal = Terminal(cols, rows)
    terminal.feed(data)
    return looks(terminal), terminal.cursor_state()[:2]


def eventually(attempt):
    deadline = time.monotonic() + 60
    while True:
        try:
            return attempt()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@pytest.fixture
def tmux(tmp_path):
    tmux = Tmux(tmp_path)
    tmux.start("keep", 10, 5, "cat")
    yield tmux
    tmux("kill-server")


def generated(rng, cols, rows):
    """Output on which tmux follows xterm.

    It parts from xterm in moving from a pending wrap, in halving wide cells, in ICH, and in IL
    and DL, which keep the column and act outside the margins.
    """

    def count():
        return rng.choice(["", 0, 1, 2, 3, 5, 30])

    def place():
        return f"\x1b[{rng.randint(1, rows + 1)};{rng.randint(1, cols + 1)}H"

    def region():
        top = rng.randint(1, rows - 1)
        return f"\x1b[{top};{rng.randint(top + 1, rows)}r"

    def text():
        return "".join(rng.choices("abcdefgh é─", k=rng.randint(1, cols * 2)))

    makers = [
        lambda: text() + rng.choice(["\r", "\r\n", place()]),
        lambda: text() + "\r\n",
        lambda: f"\x1b[{count()}{rng.choice('ABCDEFGPSTXZd`')}",
        lambda: f"\x1b[{rng.choice(['', 0, 1, 2])}{rng.choice('JK')}",
        lambda: f"\x1b[r{place()}\r\x1b[{count()}{rng.choice('LM')}",
        lambda: rng.choice(["\n", "\t", "\x1bD", "\x1bE", "\x1bM", "\x1bH", "\x1b[g", "\rab\b"]),
        lambda: f"\x1b7{place()}{text()}\x1b8",
        lambda: f"\x1b[?1049h{text()}\r\n\x1b[?1049l",
        lambda: f"\x1b[?7l{text()}\r\x1b[?7h",
        lambda: f"\rx\x1b[{rng.randint(1, 4)}b",
        lambda: "\r\x1b(0lqk\x1b(B",
        lambda: f"\x1b[{rng.choice([0, 1, 2, 3, 4, 7, 9, 22, 27, 31, 39, 44, 49, 95, '4:3'])}m",
        lambda: f"\x1b[{rng.choice([38, 48])};{rng.choice(['5;200', '2;1;2;3'])}m",
        place,
        region,
    ]
    wide = "\x1b[r\x1b[99;1H\n" + "".join(rng.choices(["漢", "a", "🚀", "e\u0301"], k=cols))
    return "".join(rng.choice(makers)() for _ in range(rng.randint(1, 25))) + rng.choice(["", wide])


def test_generated_sequences(tmux, tmp_path):
    sizes = [(20, 6), (11, 4), (33, 9)]
    for cols, rows in sizes:
        tmux.start(f"w{cols}", cols, rows, 'stty -opost -echo; while read f; do cat "$f"; done')
    for seed in range(CASES):
        cols, rows = sizes[seed % len(sizes)]
        data = generated(random.Random(seed), cols, rows).encode()
        (tmp_path / "case").write_bytes(b"\x1bc" + data + b"\x1b]2;%d\a" % seed)
        tmux("send-keys", "-t", f"w{cols}:", "case", "Enter")

        def shown(cols=cols, rows=rows, seed=seed):
            title, screen = tmux.look(f"w{cols}", cols, rows)
            assert title == str(seed)
            return screen

        assert ours(data, cols, rows) == eventually(shown), (seed, data)


PROGRESS_BAR = r"""
for step in range(101):
    print(f"\r\x1b[K\x1b[32m{'█' * (step // 3):34}\x1b[0m {step}%", end="", flush=True)
    if step % 7 == 0:
        print(f"\r\x1b[Kbuilt {step} " + "·" * step)
input()
"""

PROGRAMS = {
    "vim": (
        ["vim", "-u", "NONE", "-N", "-n", "-c", "syntax on", "-c", "set number", "code.py"],
        [
            ("", "name_1 "),
            ("50G", "name_50 "),
            (":vsplit\r\x05\x05\x05ix漢字\x1b", "x漢字"),
            ("ddGotail\x1b", "tail"),
        ],
    ),
    "less": (
        ["less", "-N", "code.py"],
        [("", "name_1 "), ("G", "name_299 "), ("kkkb", "name_255 "), ("?name_12 \r", "name_12 ")],
    ),
    "top": (["top"], [("", "PID")]),
    "progress bar": ([sys.executable, "-c", PROGRESS_BAR], [("", "100%")]),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_real_programs(tmux, tmp_path, name):
    (program, *arguments), steps = PROGRAMS[name]
    source = "".join(f"name_{n} = 'é{'x' * (n % 9)}'  # 漢字 {n}\n" for n in range(300))
    (tmp_path / "code.py").write_text(source, encoding="utf-8")
    output = tmp_path / "output"
    output.touch()
    tmux.start("p", 80, 24, f"tmux wait go; {shlex.join([need(program), *arguments])}")
    tmux("pipe-pane", "-t", "p:", f"cat >> {shlex.quote(str(output))}", ";", "wait", "-S", "go")
    for keys, expected in steps:
        tmux("send-keys", "-lt", "p:", keys)

        def agree(expected=expected):
            _, screen = tmux.look("p", 80, 24)
            assert any(expected in text for text, _ in screen[0])
            assert ours(output.read_bytes(), 80, 24) == screen

        eventually(agree)
