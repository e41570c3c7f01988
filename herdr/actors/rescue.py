"""Keeping the panes that outlive their records, as when the journal is cut under a session."""

import logging
from pathlib import Path

from herdr.actors.keeper_link import Held
from herdr.actors.runtime import Runtime
from herdr.actors.store import Store
from herdr.host.processes import cwd_of
from herdr.model.deciding import NewPane
from herdr.model.rescuing import RescuePanes
from herdr.protocol import stream

log = logging.getLogger(__name__)


async def rescue_lost_panes(runtime: Runtime) -> None:
    """Call before `reconcile`, which ends the processes that the journal does not have."""
    store, known = runtime.store, set(runtime.store.committed.terminals)
    lost = [
        NewPane(terminal, cwd_of(held.pid) or str(Path.home()))
        for terminal, held in runtime.keeper.held.items()
        if terminal not in known and _record_is_lost(held, store)
    ]
    if lost and not runtime.keeper.cold:
        await store.execute(RescuePanes(lost, runtime.stage), "rescue").done()
        log.warning("the journal has lost %d running panes, which are rescued", len(lost))
        title, body = "Part of the journal is lost", 'Its panes are in the workspace "rescued".'
        runtime.bulletin.post(stream.Notification(title, body, None, "none"))


def _record_is_lost(held: Held, store: Store) -> bool:
    """Otherwise the pane was closed, or the command that opened it was never acknowledged."""
    return held.recorded[0] != store.journal_id if held.recorded else store.is_new
