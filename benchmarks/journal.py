"""Durable commands a second, how soon a subscriber hears, and recovery behind a long journal."""

import json
import os
import selectors
import signal
import socket
import statistics
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import trio

from benchmarks.harness import Options, Result, benchmark, percentile
from benchmarks.muxes import Herdr
from herdr.actors.store import Store
from herdr.model.properties import RenamePane

CLIENTS = 32
PANES = 50
# Over the default history limit of 10 MB.
FILL = "yes 'a line of a build log, about as wide as a terminal, that fills the history' | head -n 150000"


def _send(herdr: Herdr, method: str, **params: object) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(herdr.directory / "herdr.sock"))
    request = {"id": "", "method": method, "params": params, "idempotency_key": uuid.uuid4().hex}
    connection.sendall(json.dumps(request).encode() + b"\n")
    return connection


def _result(connection: socket.socket) -> Any:
    with connection, connection.makefile("rb") as lines:
        return json.loads(lines.readline())["result"]


def _call(herdr: Herdr, method: str, **params: object) -> Any:
    return _result(_send(herdr, method, **params))


def _open_panes(herdr: Herdr, count: int) -> list[str]:
    return [_call(herdr, "workspace.create")["root_pane"]["pane_id"] for _ in range(count)]


def _rename(herdr: Herdr, pane: str) -> socket.socket:
    return _send(herdr, "pane.rename", pane_id=pane, label=uuid.uuid4().hex[:8])


def _commands_a_second(herdr: Herdr, panes: list[str], total: int = 6000) -> float:
    """Each client has one request under way, on a connection of its own, as the CLI does."""
    start, sent = time.perf_counter(), len(panes)
    with selectors.DefaultSelector() as waiting:
        for pane in panes:
            waiting.register(_rename(herdr, pane), selectors.EVENT_READ, pane)
        while waiting.get_map():
            for key, _ in waiting.select():
                assert isinstance(key.fileobj, socket.socket)
                waiting.unregister(key.fileobj)
                _result(key.fileobj)
                if sent < total:
                    sent += 1
                    waiting.register(_rename(herdr, key.data), selectors.EVENT_READ, key.data)
    return total / (time.perf_counter() - start)


def _hearing_ms(herdr: Herdr, pane: str) -> Iterator[float]:
    subscriber = _send(herdr, "events.subscribe", subscriptions=[{"type": "*"}])
    with subscriber, subscriber.makefile("rb") as lines:
        lines.readline()
        for _ in range(500):
            start = time.perf_counter()
            caller = _rename(herdr, pane)
            while "seq" not in json.loads(lines.readline()):
                pass
            yield (time.perf_counter() - start) * 1000
            _result(caller)


@benchmark
def commits(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr:
        herdr.start()
        panes = _open_panes(herdr, CLIENTS)
        rate = statistics.median(_commands_a_second(herdr, panes) for _ in range(options.rounds))
        yield Result(f"{CLIENTS} clients renaming panes", "durable commands/s", rate, at_least=2000)
        delays = list(_hearing_ms(herdr, panes[0]))
        work = "From sending a command, through its fsync, to a subscriber"
        yield Result(work, "median ms", statistics.median(delays), at_most=2)
        yield Result(work, "p99 ms", percentile(delays, 0.99))


async def _lengthen(journal: Path, panes: list[str], events: int) -> None:
    store = Store.open(journal)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(store.run)
        while store.seq < events:
            for pane in panes:
                key = uuid.uuid4().hex
                commit = store.execute(RenamePane(pane, key[:8]), "pane.rename", key)
            await commit.done()
        nursery.cancel_scope.cancel()
    store.close()


def _recovery_ms(herdr: Herdr, pane: str) -> float:
    """Until a change with a new idempotency key is acknowledged, which needs the old keys."""
    pid = _call(herdr, "ping")["pid"]
    start = time.perf_counter()
    os.kill(pid, signal.SIGKILL)
    _result(_rename(herdr, pane))
    return (time.perf_counter() - start) * 1000


@benchmark
def recovery(options: Options) -> Iterator[Result]:
    medians = []
    for events in (1000, 1_000_000):
        with Herdr(options) as herdr:
            herdr.start()
            panes = _open_panes(herdr, PANES)
            herdr.run("server", "stop")
            trio.run(_lengthen, herdr.directory / "journal", panes, events)
            herdr.start()
            for pane in panes:
                herdr.run("pane", "run", pane, f"{FILL}; echo $((6 * 7))")
                herdr.run("pane", "wait-output", pane, "--regex", "^42$")
            times = []
            for _ in range(max(5, options.rounds)):
                times.append(_recovery_ms(herdr, panes[0]))
                time.sleep(2)  # The keeper backs off from a server that keeps dying.
        medians.append(statistics.median(times))
        work = f"From kill -9 to a durable command, {PANES} full panes and {events:,} events"
        yield Result(work, "ms", medians[-1], at_most=1000)
    yield Result("A million events against a thousand", "ratio", medians[1] / medians[0], at_most=2)
