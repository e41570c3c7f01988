"""How fast output gets from a pane's program to the glass."""

import contextlib
import os
import re
import statistics
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import programs, workloads
from benchmarks.glass import MARKS, Glass
from benchmarks.harness import Options, Result, benchmark, file_of
from benchmarks.muxes import MUXES, Zellij

# With the least ratio to tmux that is accepted.
FLOODS = [
    ("plain log", workloads.plain_log, 1.25),
    ("coloured log", workloads.coloured_log, 2),
    ("log with CJK and emoji", workloads.wide_log, 2),
    ("inline redraw", workloads.inline_redraw, 1.5),
    ("cursor-addressed colour writes", workloads.cursor_addressed, 0.7),
]


def _rates(options: Options, files: Iterable[tuple[str, bytes]]) -> Iterator[Result]:
    """From Enter until what follows the file is on the glass. They take turns."""
    with contextlib.ExitStack() as stack:
        glasses = [stack.enter_context(mux(options)).attach() for mux in MUXES]
        bare = Glass(["/bin/sh"], {"PATH": os.environ["PATH"]}, Path("/"))
        glasses.append(stack.enter_context(contextlib.closing(bare)))
        for work, data in files:
            seconds: list[list[float]] = [[] for _ in glasses]
            with file_of(re.sub("|".join(MARKS).encode(), b"", data)) as path:
                for _ in range(options.rounds):
                    for at, taken in enumerate(seconds):
                        try:
                            taken.append(glasses[at].time_until_done(f"cat {path}; "))
                        except TimeoutError as error:
                            # zellij now and then never draws the end of a recording.
                            if Zellij not in MUXES[at : at + 1]:
                                raise
                            print(f"{work}: a round is left out: {error}", file=sys.stderr)
                            glasses[at] = stack.enter_context(Zellij(options)).attach()
                        glasses[at].reset()
            *muxes, ceiling = (len(data) / 1e6 / statistics.median(taken) for taken in seconds)
            yield Result(f"{work} (bare PTY: {ceiling:.0f})", "MB/s", *muxes)


@benchmark
def throughput(options: Options) -> Iterator[Result]:
    files = ((work, workloads.generate(workload)) for work, workload, _ in FLOODS)
    for result, (_, _, ratio) in zip(_rates(options, files), FLOODS, strict=True):
        yield replace(result, at_least=ratio, against="tmux")


@benchmark
def real_output(options: Options) -> Iterator[Result]:
    outputs = programs.OUTPUTS.items()
    return _rates(
        options, ((work, programs.repeated(output(), workloads.SIZE)) for work, output in outputs)
    )
