"""Removing a closed pane's private file once the pane can no longer be reopened."""

import contextlib
import logging
from pathlib import Path

import trio

from herdr.actors.turn_marks import drop_from_closed_panes
from herdr.host.clock import now_ms
from herdr.journal.errors import JournalError
from herdr.journal.replay import Replay
from herdr.model import Session
from herdr.server.server import Server, service
from herdr.views.history.closed import horizon

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 24 * 60 * 60
# A file is written just before the record that opens its pane.
_SLACK_MS = 60 * 60 * 1000


@service
async def sweep_private_files(server: Server) -> None:
    store, files = server.runtime.store, server.runtime.pane_files
    directory = Path(files.directory)
    await trio.to_thread.run_sync(drop_from_closed_panes, files, store.committed.pane_of_terminal)
    while True:
        try:
            await trio.to_thread.run_sync(sweep, directory, store.past, store.committed, now_ms())
        except JournalError as error:
            log.warning("closed panes' private files are kept: %s", error)
        await trio.sleep(_SWEEP_SECONDS)


def sweep(directory: Path, past: Replay[Session], state: Session, now: int) -> None:
    closed = [path for path in directory.glob("*") if path.stem not in state.pane_of_terminal]
    if not closed:
        return
    seq = horizon(past, now)
    open_then = past.state_at(seq)[1].pane_of_terminal
    opened_since = next((record.ts for record in past.reader.records(seq)), now) - _SLACK_MS
    for path in closed:
        with contextlib.suppress(FileNotFoundError):
            if path.stem not in open_then and path.stat().st_mtime * 1000 < opened_since:
                path.unlink()
