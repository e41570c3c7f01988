"""How fast the interface answers, with 50 panes and an agent in every other one."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.glass import Glass
from benchmarks.harness import Options, Result, benchmark
from benchmarks.muxes import Herdr

WORKSPACES, TABS = 5, 5
HISTORY = 100_000
PREFIX, ESC, WHEEL_UP = "\x02", "\x1b[27u", "\x1b[<64;40;10M"
FRAME_MS = 16
COLOURED_LOG = r"seq -f '\033[32mok\033[m test_%g \033[2m(tests/unit/test_model.py)\033[m' 200"


def _fill(herdr: Herdr) -> None:
    """Every tab has two panes. Its second ends in `end-W-T`; the very first has a long history."""
    for workspace in range(1, WORKSPACES + 1):
        herdr.run("workspace", "create", "--label", f"project-{workspace}")
        for tab in range(1, TABS + 1):
            if tab > 1:
                herdr.run("tab", "create", "--workspace", f"w{workspace}", "--no-focus")
            panes = herdr.json("pane", "list", "--workspace", f"w{workspace}")["panes"]
            left = panes[-1]["pane_id"]
            right = herdr.json("pane", "split", left, "--direction", "right")["pane"]["pane_id"]
            log = f'printf "%b\\n" "$({COLOURED_LOG})"'
            herdr.run("pane", "run", left, log)
            herdr.run("pane", "run", right, f"{log}; echo end''-{workspace}-{tab}")
            state = ("idle", "working", "blocked")[tab % 3]
            herdr.run(
                "pane", "report-agent", right, "--source", "b", "--agent", "bot", "--state", state
            )
    herdr.run("pane", "run", "w1:p1", f"clear; seq -f 'row-%g.' {HISTORY}")
    herdr.run("pane", "wait-output", "w1:p1", "--match", f"row-{HISTORY}.")


def _after_prefix(glass: Glass, key: str, text: str) -> float:
    glass.type(PREFIX)
    glass.drain(0.1)
    return glass.time_until(key, text)


def _attach_seconds(herdr: Herdr) -> float:
    start = time.perf_counter()
    glass = Glass([str(herdr.program)], herdr.env, herdr.home)
    glass.time_until("", "end-1-1")
    seconds = time.perf_counter() - start
    glass.close()
    return seconds


@benchmark
def interface(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr:
        herdr.start()
        _fill(herdr)
        attaches = [_attach_seconds(herdr) for _ in range(max(options.rounds, 5))]
        yield Result(
            "attach to the first full frame, 50 panes", "ms", 1000 * median(attaches), at_most=400
        )

        glass = Glass([str(herdr.program)], herdr.env, herdr.home)
        glass.wait_for_screen("end-1-1")
        # Each tab is new to this client, so its text has to come from the server.
        switches = []
        for workspace in range(1, WORKSPACES + 1):
            herdr.run("workspace", "focus", f"w{workspace}")
            switches += [
                _after_prefix(glass, "n", f"end-{workspace}-{tab}") for tab in range(2, TABS + 1)
            ]
        yield Result("tab switch", "ms", 1000 * median(switches), at_most=FRAME_MS)

        pickers = []
        for _ in range(20):
            pickers.append(_after_prefix(glass, "g", "esc close"))
            glass.type(ESC)
        yield Result("opening the picker", "ms", 1000 * median(pickers), at_most=FRAME_MS)

        herdr.run("tab", "focus", "w1:t1")
        # Copy mode finds the middle of the history, and a click leaves it there.
        glass.drain(0.1)
        glass.time_until(f"{PREFIX}[?row-{HISTORY // 2}.\r", "1/1")
        glass.type("\x1b[<0;40;10M\x1b[<0;40;10m")
        glass.drain(0.1)
        shown = herdr.run("pane", "read", "w1:p1", "--source", "visible")
        top = int(shown.split(".")[0].removeprefix("row-"))
        steps = []
        for notch in range(1, 31):
            steps.append(glass.time_until(WHEEL_UP, f"row-{top - 3 * notch}."))
            glass.drain(0.05)
        yield Result(
            f"scroll step, {HISTORY // 2} rows back", "ms", 1000 * median(steps), at_most=FRAME_MS
        )
        glass.close()
