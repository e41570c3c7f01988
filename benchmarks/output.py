"""Typing, with and without a flood, and the cost of hidden panes."""

import random
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import psutil

from benchmarks import workloads
from benchmarks.glass import MARK, PRINT_MARK
from benchmarks.harness import Options, Result, benchmark, file_of, percentile
from benchmarks.muxes import MUXES, Herdr, Mux

HIDDEN_PANES = 30
WATCH_SECONDS = 10
# No escape sequence and no chrome holds these, so seeing one means that it was drawn.
KEYS = "αβγδεζηθικλμνξπρστυφχψω"

REDRAWER = """
import itertools, os, random, sys, time
frames = open(sys.argv[1], "rb").read().split(b"\\0")
time.sleep(random.random() / 10)
for frame in itertools.cycle(frames):
    os.write(1, frame)
    time.sleep(0.1)
"""


def _echo_times(mux: Mux, hidden: Sequence[str], rounds: int) -> list[float]:
    rng, times = random.Random(0), []
    with mux:
        glass = mux.attach(hidden)
        for _ in range(rounds * 2):
            for key in KEYS:
                times.append(1000 * glass.time_until(key, key))
                glass.drain(rng.uniform(0.03, 0.06))
            glass.type("\x03")
            glass.drain(0.1)
            glass.reset()
    return times


@benchmark
def echo(options: Options) -> Iterator[Result]:
    herdr, tmux, zellij = (
        statistics.median(_echo_times(mux(options), [], options.rounds)) for mux in MUXES
    )
    yield Result("key to echo, median", "ms", herdr, tmux, zellij, at_most=1 / 5, against="zellij")


@benchmark
def echo_in_flood(options: Options) -> Iterator[Result]:
    for work, workload in [("log", workloads.coloured_log), ("redraws", workloads.inline_redraw)]:
        with file_of(workloads.generate(workload)) as path:
            flood = f"sh -c 'while cat {path}; do :; done'"
            herdr, tmux, zellij = (
                percentile(_echo_times(mux(options), [flood], options.rounds), 0.95)
                for mux in MUXES
            )
        work = f"key to echo, p95, hidden flood of {work}"
        yield Result(work, "ms", herdr, tmux, zellij, at_most=1 / 3, against="zellij")


def _interrupt_time(mux: Mux, path: str, rounds: int) -> float:
    times = []
    with mux:
        glass = mux.attach()
        for _ in range(rounds):
            glass.type(f"while cat {path}; do :; done\r")
            glass.drain(0.5)
            # The terminal driver drops what is typed before it has seen Ctrl+C, not after.
            times.append(1000 * glass.time_until(f"\x03{PRINT_MARK}\r", MARK))
            glass.reset()
    return statistics.median(times)


@benchmark
def interrupt(options: Options) -> Iterator[Result]:
    with file_of(workloads.generate(workloads.coloured_log)) as path:
        herdr, tmux, zellij = (_interrupt_time(mux(options), path, options.rounds) for mux in MUXES)
    yield Result("Ctrl+C in a flood, to the next command's output", "ms", herdr, tmux, zellij)


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _cost(mux: Mux, command: str) -> tuple[float, float]:
    """Percent of one CPU, and megabytes."""
    with mux:
        glass = mux.attach([command] * HIDDEN_PANES)
        glass.drain(5)
        processes = mux.processes()
        start, before = time.monotonic(), _cpu_seconds(processes)
        glass.drain(WATCH_SECONDS)
        cpu = (_cpu_seconds(processes) - before) / (time.monotonic() - start)
        memory = [process.memory_full_info() for process in processes]
        return 100 * cpu, sum(getattr(each, "pss", each.uss) for each in memory) / 1e6


@benchmark
def hidden_panes(options: Options) -> Iterator[Result]:
    frames = b"\0".join(islice(workloads.pieces(workloads.inline_redraw), 1000))
    with file_of(frames) as path, file_of(REDRAWER.encode()) as script:
        command = f"{sys.executable} -S {script} {path}"
        cpu, memory = zip(*(_cost(mux(options), command) for mux in MUXES), strict=True)
    work = f"{HIDDEN_PANES} hidden panes redrawing 10 times a second"
    yield Result(f"{work}: CPU", "%", *cpu, at_most=1.25, against="tmux")
    yield Result(f"{work}: memory (PSS)", "MB", *memory, at_most=0.5, against="zellij")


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
