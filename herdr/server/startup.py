"""Recover the session, serve it, and stop."""

import contextlib
import logging
import os
import signal
import sys
from functools import partial

import trio

import herdr.server.handlers  # noqa: F401  (registers the handlers and services)
from herdr.actors.actor import supervise
from herdr.actors.keeper_link import KeeperLink
from herdr.actors.rescue import rescue_lost_panes
from herdr.actors.store import Store
from herdr.host.logs import log_to
from herdr.journal.errors import JournalError
from herdr.model import Refused
from herdr.server.doors import Doors
from herdr.server.importing import import_saved_session
from herdr.server.server import SERVICES, Server

log = logging.getLogger(__name__)

KEYS_HEAD_START = 0.3


async def serve() -> None:
    keeper = await KeeperLink.inherit()
    log_to(keeper.paths.log)
    try:
        recorded = [held.recorded for held in keeper.held.values() if held.recorded]
        store = Store.open(keeper.paths.journal, recorded)
    except JournalError as error:
        sys.exit(f"herdr: {error}")
    async with trio.open_nursery() as nursery:
        server = Server(store, keeper, nursery)
        nursery.start_soon(store.run)
        nursery.start_soon(_follow_keeper, server)
        nursery.start_soon(_stop_on_signal, server)
        nursery.start_soon(server.session.run)
        await rescue_lost_panes(server.runtime)
        if not store.seq:
            await import_saved_session(server.runtime)
        await nursery.start(_load_keys_before_tapes, server)
        await server.session.reconcile()
        if keeper.startup_cwd:
            await server.open_first_workspace(keeper.startup_cwd)
        for service in SERVICES:
            nursery.start_soon(supervise, service.__name__, partial(service, server))
        nursery.start_soon(Doors(server).serve_until_replaced)
        keeper.ready()
        log.info("server %d is serving from seq %d", os.getpid(), store.seq)
        await server.finished.wait()
        nursery.cancel_scope.cancel()
    store.close()


async def _load_keys_before_tapes(
    server: Server, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED
) -> None:
    """Retried changes wait for the keys, whose thread would get few turns beside the replays."""
    loaded = trio.Event()

    async def load() -> None:
        with contextlib.suppress(Refused):  # The first keyed request gets this error.
            await server.runtime.store.load_keys()
        loaded.set()

    async with server.runtime.replay_turn:
        task_status.started()
        server.runtime.nursery.start_soon(load)
        with trio.move_on_after(KEYS_HEAD_START):
            await loaded.wait()


async def _follow_keeper(server: Server) -> None:
    await server.runtime.keeper.run(server.session.on_exit)
    await server.stop()


async def _stop_on_signal(server: Server) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async for _ in signals:
            await server.stop()
