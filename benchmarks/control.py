"""What it costs to drive a session: calls, commands, events, and many panes."""

import bisect
import selectors
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.api import call, milliseconds, result, send
from benchmarks.harness import Options, Result, benchmark, percentile
from benchmarks.muxes import Herdr, Tmux

# Loaded by the server's Python. Its clock is the one that this process reads.
_NOTE_EACH_SYNC = """
import os, time

def noting(sync):
    def noted(fd):
        sync(fd)
        os.write(log, b"%f\\n" % time.monotonic())
    return noted

log = os.open(os.path.expanduser("~/syncs"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
for name in {"fsync", "fdatasync"} & set(dir(os)):
    setattr(os, name, noting(getattr(os, name)))
"""


@benchmark
def calls(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr, Tmux(options) as tmux:
        herdr.start()
        herdr.run("workspace", "create")
        tmux.run("-f", "/dev/null", "new-session", "-d")
        times = 40 * options.rounds
        read, theirs = milliseconds(
            times, lambda: call(herdr, "pane.list"), lambda: tmux.run("list-panes")
        )
        yield Result("List panes over the socket", "ms", read, theirs, at_most=0.25, against="tmux")
        command, python = milliseconds(
            times,
            lambda: herdr.run("pane", "list"),
            lambda: subprocess.run([sys.executable, "-c", "pass"], env=herdr.env),
        )
        yield Result("`herdr pane list`", "ms", command, theirs)
        yield Result("`herdr pane list`", "× `python -c pass`", command / python, at_most=2.5)


@benchmark
def event_delay(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr:
        herdr.env["PYTHONPATH"] = str(herdr.write("site/sitecustomize.py", _NOTE_EACH_SYNC).parent)
        herdr.start()
        call(herdr, "workspace.create")
        arrivals = []
        subscriber = send(herdr, "events.subscribe", subscriptions=[{"type": "tab.renamed"}])
        with subscriber, subscriber.makefile("rb") as events:
            events.readline()
            for number in range(200 * options.rounds):
                rename = send(herdr, "tab.rename", tab_id="w1:t1", label=str(number))
                events.readline()
                arrivals.append(time.monotonic())
                result(rename)
        syncs = sorted(map(float, (herdr.home / "syncs").read_text().split()))
        delays = [1000 * (at - syncs[bisect.bisect(syncs, at) - 1]) for at in arrivals]
        yield Result("From fsync to a subscriber, median", "ms", median(delays), at_most=2)
        yield Result("From fsync to a subscriber, p99", "ms", percentile(delays, 0.99), at_most=2)


@benchmark
def durable_commands(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr:
        herdr.start()
        call(herdr, "workspace.create")
        rates = [_rename_rate(herdr, clients=32, total=4000) for _ in range(options.rounds)]
        yield Result("Durable commands from 32 clients", "per s", median(rates), at_least=2000)


def _rename_rate(herdr: Herdr, clients: int, total: int) -> float:
    """Each client waits for its reply before it sends again, on a new connection."""
    with selectors.DefaultSelector() as waiting:
        began, sent = time.perf_counter(), 0
        while sent < total or waiting.get_map():
            while sent < total and len(waiting.get_map()) < clients:
                sent += 1
                rename = send(herdr, "tab.rename", tab_id="w1:t1", label=str(sent))
                waiting.register(rename, selectors.EVENT_READ, rename)
            for key, _ in waiting.select():
                waiting.unregister(key.fileobj)
                result(key.data)
        return total / (time.perf_counter() - began)


@benchmark
def many_panes(options: Options) -> Iterator[Result]:
    with Herdr(options) as few, Herdr(options) as many:
        for herdr, panes in (few, 10), (many, 200):
            herdr.start()
            for number in range(panes):
                call(herdr, "tab.create" if number % 10 else "workspace.create", focus=True)
        opening: dict[Herdr, list[float]] = {few: [], many: []}
        for herdr in [few, many] * 10 * options.rounds:
            began = time.perf_counter()
            pane = call(herdr, "pane.split", direction="right")["pane"]["pane_id"]
            opening[herdr].append(time.perf_counter() - began)
            call(herdr, "pane.close", pane_id=pane)
        reading = milliseconds(
            100 * options.rounds,
            lambda: call(few, "pane.read", pane_id="w1:p1", source="recent"),
            lambda: call(many, "pane.read", pane_id="w1:p1", source="recent"),
        )
    created = [1000 * median(times) for times in opening.values()]
    for work, (with_few, with_many) in ("Create", created), ("Read", reading):
        yield Result(f"{work} a pane among 200", "ms", with_many)
        yield Result(f"{work} a pane among 200", "× among 10", with_many / with_few, at_most=2)
