"""Durable commands a second, and how soon a subscriber hears of one."""

import json
import selectors
import socket
import statistics
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import PATIENCE, Options, Result, benchmark, percentile
from benchmarks.muxes import Herdr
from herdr.journal.disk import Disk

CLIENTS = 32


def _send(herdr: Herdr, method: str, **params: object) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(PATIENCE)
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


def _sync_ms(directory: Path) -> Iterator[float]:
    disk = Disk(directory)
    disk.lock()
    disk.put("file", bytes(100_000))
    file = disk.open("file")
    for offset in range(0, 50_000, 100):
        start = time.perf_counter()
        disk.write(file, offset, b"x" * 100)
        disk.sync(file)
        yield (time.perf_counter() - start) * 1000
    disk.close(file)
    disk.unlock()


@benchmark
def commits(options: Options) -> Iterator[Result]:
    with Herdr(options) as herdr:
        herdr.start()
        panes = _open_panes(herdr, CLIENTS)
        rate = statistics.median(_commands_a_second(herdr, panes) for _ in range(options.rounds))
        yield Result(f"{CLIENTS} clients renaming panes", "durable commands/s", rate, at_least=2000)
        delays = list(_hearing_ms(herdr, panes[0]))
        heard, sync = statistics.median(delays), statistics.median(_sync_ms(herdr.home / "disk"))
        work = "From sending a command, through its fsync, to a subscriber"
        yield Result(work, "median ms", heard, at_most=sync + 2)
        yield Result(work, "p99 ms", percentile(delays, 0.99))
        yield Result("This disk's fsync alone", "median ms", sync)
