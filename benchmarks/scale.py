"""How the common methods and commands fare as a session grows."""

from collections.abc import Iterator
from functools import partial

from benchmarks.api import call, milliseconds
from benchmarks.harness import Options, Result, benchmark
from benchmarks.muxes import Herdr, Tmux

SIZES = (5, 50, 500)
TABS_PER_WORKSPACE = 5
PANE = {"pane_id": "w1:p1"}

# What is done; as a method, as a command, and as tmux's command.
WORK = [
    ("List every pane", ("pane.list", {}), "pane list", "list-panes -a"),
    ("Snapshot", ("session.snapshot", {}), "api snapshot", None),
    (
        "Read a pane",
        ("pane.read", {**PANE, "source": "recent"}),
        "pane read w1:p1",
        "capture-pane -p -t %0",
    ),
    (
        "Send a key",
        ("pane.send_keys", {**PANE, "keys": ["ctrl+u"]}),
        "pane send-keys w1:p1 ctrl+u",
        "send-keys -t %0 C-u",
    ),
    (
        "Rename a tab",
        ("tab.rename", {"tab_id": "w1:t1", "label": "x"}),
        "tab rename w1:t1 x",
        "rename-window -t @0 x",
    ),
    ("Run `true` in a pane", ("pane.exec", {**PANE, "command": "true"}), None, None),
    ("Search every pane", ("pane.search", {"regex": "error"}), None, None),
]


@benchmark
def scale(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr, Tmux(options) as tmux:
        herdr.start()
        tmux.run("-f", "/dev/null", "new-session", "-d")
        call(herdr, "workspace.create")
        panes = 1
        for size in SIZES:
            for number in range(panes, size):
                first = number % TABS_PER_WORKSPACE == 0
                call(herdr, "workspace.create" if first else "tab.create", focus=True)
                tmux.run("new-session" if first else "new-window", "-d")
            panes = size
            yield from _time_all(herdr, tmux, size, 4 * options.rounds)


def _time_all(herdr: Herdr, tmux: Tmux, size: int, times: int) -> Iterator[Result]:
    for name, (method, params), command, theirs in WORK:
        works = [partial(call, herdr, method, **params)]
        works += [partial(herdr.run, *command.split())] if command else []
        works += [partial(tmux.run, *theirs.split())] if theirs else []
        over_socket, *others = milliseconds(times, *works)
        yield Result(f"{name}, {size} panes, socket", "ms", over_socket, *others[1:])
        if others:
            yield Result(f"{name}, {size} panes, CLI", "ms", *others)
