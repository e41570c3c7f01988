"""From a key to its effect on the glass, with and without a flood."""

import random
import statistics
from collections.abc import Iterator, Sequence

from benchmarks import workloads
from benchmarks.harness import Options, Result, benchmark, file_of, percentile
from benchmarks.muxes import MUXES, Mux

# No escape sequence and no chrome holds these, so seeing one means that it was drawn.
KEYS = "αβγδεζηθικλμνξπρστυφχψω"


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
            times.append(1000 * glass.time_until_done("\x03"))
            glass.reset()
    return statistics.median(times)


@benchmark
def interrupt(options: Options) -> Iterator[Result]:
    with file_of(workloads.generate(workloads.coloured_log)) as path:
        herdr, tmux, zellij = (_interrupt_time(mux(options), path, options.rounds) for mux in MUXES)
    yield Result("Ctrl+C in a flood, to the next command's output", "ms", herdr, tmux, zellij)
