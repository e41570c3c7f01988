"""How soon a script hears of an agent's dialog, and how long starting and prompting take."""

import statistics
import subprocess
import time
from collections.abc import Iterator

from benchmarks.harness import Options, Result, benchmark
from benchmarks.muxes import Herdr
from tests import fake_agent

SAMPLES = 7
# For `agent wait` to start and be waiting before the dialog is drawn.
HEAD_START = 0.4


def _now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC)


def _timed(herdr: Herdr, *arguments: str) -> float:
    began = _now()
    herdr.run(*arguments)
    return _now() - began


def _dialog_to_wait(herdr: Herdr, pane: str) -> float:
    """From just before the dialog is written to the end of the `herdr agent wait` process."""
    command = [herdr.program, "agent", "wait", pane, "--until", "blocked"]
    with subprocess.Popen(command, env=herdr.env, stdout=subprocess.DEVNULL) as waiting:
        time.sleep(HEAD_START)
        drawn_before = len(fake_agent.entries(herdr.home, pane, "dialog_drawn"))
        herdr.run("pane", "run", pane, "ask")
        if waiting.wait() != 0:
            raise RuntimeError("agent wait failed")
        returned = _now()
    drawn: float = fake_agent.entries(herdr.home, pane, "dialog_drawn")[drawn_before]
    herdr.run("pane", "send-keys", pane, "enter")
    herdr.run("agent", "wait", pane, "--until", "idle", "--until", "done")
    return returned - drawn


@benchmark
def agents(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr:
        herdr.env["PATH"] = f"{fake_agent.install(herdr.home)}:{herdr.env['PATH']}"
        herdr.start()
        for evidence, quirks in (("screen rules", "untitled"), ("OSC 7501", "osc")):
            starts, prompts, dialogs = [], [], []
            for number in range(options.rounds):
                created = herdr.json("workspace", "create", "--env", f"FAKE_AGENT={quirks}")
                pane, name = created["root_pane"]["pane_id"], f"{quirks}{number}"
                start = ("agent", "start", name, "--kind", "claude", "--pane", pane)
                starts.append(_timed(herdr, *start))
                for _ in range(SAMPLES):
                    prompts.append(_timed(herdr, "agent", "prompt", pane, "quick"))
                    herdr.run("agent", "wait", pane)
                    dialogs.append(_dialog_to_wait(herdr, pane))
            for work, seconds, bound in (
                ("a dialog's last byte to `agent wait` ending", dialogs, 30),
                ("`agent start`, until ready", starts, 1000),
                ("`agent prompt`, until the turn has begun", prompts, 150),
            ):
                median = statistics.median(seconds) * 1000
                yield Result(f"{work}, by {evidence}", "ms", median, at_most=bound)
