"""How long a session is silent after `kill -9` of its server."""

import os
import signal
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import trio

from benchmarks import workloads
from benchmarks.harness import Options, Result, benchmark, wait_until
from benchmarks.muxes import Herdr
from herdr.actors.store import Store
from herdr.client import Client
from herdr.host.paths import SessionPaths
from herdr.model.properties import RenameWorkspace

PANES = 50
_GROUP = 500


def client_of(herdr: Herdr) -> Client:
    stem = herdr.directory / "herdr"
    return Client(SessionPaths(None, str(herdr.directory), f"{stem}.sock", f"{stem}-client.sock"))


async def lengthen(journal: Path, events: int) -> None:
    """Commit renames, each with an idempotency key as from the CLI, up to this many events."""
    store = Store.open(journal)
    workspaces = list(store.newest.workspaces)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(store.run)
        while store.seq < events:
            for seq in range(store.seq, min(events, store.seq + _GROUP)):
                rename = RenameWorkspace(workspaces[seq % len(workspaces)], f"name {seq}")
                commit = store.execute(rename, "workspace.rename", os.urandom(16).hex())
            await commit.done()
        nursery.cancel_scope.cancel()
    store.close()


def _fill_histories(client: Client, home: Path) -> list[str]:
    panes = [pane["pane_id"] for pane in client.snapshot()["panes"]]
    for pane in panes:
        # Not wait-output, which would match every line of the flood.
        client.call("pane.send_input", pane_id=pane, text=f"cat ~/log; : >~/{pane}", keys=["enter"])
        wait_until((home / pane).exists, "a pane's history to fill")
    return panes


def _silence(client: Client, pane: str) -> tuple[float, float, float]:
    """Milliseconds from the kill to a pane's text, to a keyed change, and to a whole snapshot."""
    server = client.ping()["pid"]
    killed = time.perf_counter()
    os.kill(server, signal.SIGKILL)
    wait_until(lambda: not psutil.pid_exists(server), "the server to die")
    client.call("pane.read", pane_id=pane, source="visible")
    read = time.perf_counter()
    client.call("pane.rename", pane_id=pane, label=str(server))
    changed = time.perf_counter()
    client.snapshot()
    described = time.perf_counter()
    return 1000 * (read - killed), 1000 * (changed - killed), 1000 * (described - killed)


def _measure(options: Options, events: int) -> list[float]:
    with Herdr(options) as herdr:
        (herdr.home / "log").write_bytes(workloads.generate(workloads.coloured_log, 12_000_000))
        herdr.start()
        client = client_of(herdr)
        for _ in range(PANES):
            client.call("workspace.create")
        herdr.run("server", "stop")
        trio.run(lengthen, herdr.directory / "journal", events)
        herdr.start()
        panes = _fill_histories(client, herdr.home)
        rounds = [_silence(client, panes[-1 - turn % PANES]) for turn in range(options.rounds)]
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]


@benchmark
def recovery(options: Options) -> Iterator[Result]:
    short, long = _measure(options, 1000), _measure(options, 1_000_000)
    answers = ("a read", "then a change", "then a snapshot")
    for answer, few, many in zip(answers, short, long, strict=True):
        work = f"kill -9 to {answer}, {PANES} full panes"
        yield Result(f"{work}, 1,000 events", "ms", few, at_most=1000)
        yield Result(f"{work}, 1,000,000 events", "ms", many, at_most=min(1000, 2 * few))
