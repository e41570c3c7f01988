"""What panes cost that nobody is looking at."""

import json
import os
import sys
import time
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import workloads
from benchmarks.harness import Options, Result, benchmark
from benchmarks.muxes import MUXES, Herdr, Mux
from tests.recordings import Recording

HIDDEN_PANES = 30
WATCH_SECONDS = 10
AGENTS = ("claude", "codex", "gemini", "opencode", "pi")
LONGEST_PAUSE = 0.1
Frames = list[tuple[float, str]]

# Prints [pause, text] pairs round and round, and drops all input.
PLAYER = f"""#!{os.path.realpath(sys.executable)} -IS
import itertools, json, os, random, sys, termios, time, tty
tty.setraw(0)
frames = [(pause, text.encode()) for pause, text in json.load(open(sys.argv[0] + ".json"))]
time.sleep(random.random())
for pause, frame in itertools.cycle(frames):
    os.write(1, frame)
    time.sleep(pause)
    termios.tcflush(0, termios.TCIFLUSH)
"""


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _cost(mux: Mux, commands: list[str]) -> tuple[float, float]:
    """Percent of one CPU, and megabytes."""
    with mux:
        glass = mux.attach(commands * (HIDDEN_PANES // len(commands)))
        glass.drain(5)
        processes = mux.processes()
        start, before = time.monotonic(), _cpu_seconds(processes)
        glass.drain(WATCH_SECONDS)
        cpu = (_cpu_seconds(processes) - before) / (time.monotonic() - start)
        memory = [process.memory_full_info() for process in processes]
        return 100 * cpu, sum(getattr(each, "pss", each.uss) for each in memory) / 1e6


def _costs(
    options: Options, programs: dict[str, list[tuple[float, str]]]
) -> list[tuple[float, ...]]:
    """Each multiplexer's CPU, then each one's memory, while panes play these under their names."""
    with TemporaryDirectory() as directory:
        paths = [Path(directory, name) for name in programs]
        for path, frames in zip(paths, programs.values(), strict=True):
            path.with_suffix(".json").write_text(json.dumps(frames))
            path.write_text(PLAYER)
            path.chmod(0o755)
        costs = [_cost(mux(options), list(map(str, paths))) for mux in MUXES]
    return list(zip(*costs, strict=True))


@benchmark
def hidden_panes(options: Options) -> Iterator[Result]:
    frames = islice(workloads.pieces(workloads.inline_redraw), 1000)
    texts = [frame.decode().replace("\n", "\r\n") for frame in frames]
    cpu, memory = _costs(options, {"redraw": [(LONGEST_PAUSE, text) for text in texts]})
    work = f"{HIDDEN_PANES} hidden panes redrawing 10 times a second"
    yield Result(f"{work}: CPU", "%", *cpu, at_most=1.25, against="tmux")
    yield Result(f"{work}: memory (PSS)", "MB", *memory, at_most=0.5, against="zellij")


def _without_long_pauses(agent: str) -> Frames:
    output = [(at, text) for at, code, text in Recording(f"{agent}-turns").events if code == "o"]
    return [(min(then - at, LONGEST_PAUSE), text) for (at, text), (then, _) in pairwise(output)]


@benchmark
def hidden_agents(options: Options) -> Iterator[Result]:
    """Recordings of five agents, which herdr recognises and classifies as they play."""
    cpu, _ = _costs(options, {agent: _without_long_pauses(agent) for agent in AGENTS})
    yield Result(f"{HIDDEN_PANES} hidden agents at work: CPU", "%", *cpu)


def _wake_ups(processes: list[psutil.Process]) -> int:
    """A process counts only its first thread's switches; on Linux each thread has an entry."""
    ids = [
        thread.id if psutil.LINUX else process.pid
        for process in processes
        for thread in process.threads()
    ]
    return sum(psutil.Process(each).num_ctx_switches().voluntary for each in set(ids))


def _journal(directory: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in (directory / "journal").iterdir() if path.is_file()}


@benchmark
def quiet_panes(options: Options) -> Iterator[Result]:
    wake_ups, changed = [], 0
    for kind in MUXES:
        with kind(options) as mux:
            glass = mux.attach(["sh"] * HIDDEN_PANES)
            # Long enough for idle worker threads to have ended.
            glass.drain(12)
            processes = mux.processes()
            journal = _journal(mux.directory) if isinstance(mux, Herdr) else {}
            before = _wake_ups(processes)
            glass.drain(WATCH_SECONDS)
            wake_ups.append(_wake_ups(processes) - before)
            if isinstance(mux, Herdr):
                changed = len(journal.items() ^ _journal(mux.directory).items())
    work = f"{HIDDEN_PANES} quiet panes for {WATCH_SECONDS} s"
    yield Result(work, "wake-ups", *wake_ups, at_most=0)
    yield Result(work, "journal files changed", changed, at_most=0)
