"""Filling an empty journal: with what the original Herdr saved, or with panes that outlived one."""

import logging
from collections.abc import Iterator
from pathlib import Path

from herdr.actors.runtime import Runtime
from herdr.host.processes import cwd_of
from herdr.host.repository import place_name
from herdr.model import Change, Refused, saved_session
from herdr.model.importing import ImportSession
from herdr.model.saved_session import SavedNode, SavedPane, SavedSession, SavedTab, SavedWorkspace
from herdr.protocol import stream

log = logging.getLogger(__name__)

_LARGEST = 8 * 1024 * 1024
# Far from any id in use, so that the HERDR_PANE_ID of a rescued process names no other pane.
_RESCUE_WORKSPACE = "wZZZ"


async def fill_empty_journal(runtime: Runtime) -> None:
    """Call before `reconcile`, which ends the processes that the journal does not have."""
    if runtime.store.is_new and runtime.keeper.held and not runtime.keeper.cold:
        await _rescue_live_panes(runtime)
    elif not runtime.store.seq:
        await _import_saved_session(runtime)


async def _rescue_live_panes(runtime: Runtime) -> None:
    """The journal was deleted and then the server died. Only the layout need be lost."""
    held = dict(runtime.keeper.held)
    tabs = [
        SavedTab(layout=SavedNode(0), panes={"0": SavedPane(cwd_of(each.pid))})
        for each in held.values()
    ]
    workspace = SavedWorkspace(id=_RESCUE_WORKSPACE, custom_name="rescued", tabs=tabs)
    await _import(runtime, SavedSession([workspace], active=0), iter(held))
    log.warning("the journal was gone; its %d panes are in %s", len(held), _RESCUE_WORKSPACE)


async def _import_saved_session(runtime: Runtime) -> None:
    path = Path(runtime.paths.file("session.json"))
    try:
        saved = saved_session.parse(_read(path))
        change = await _import(runtime, saved, iter(runtime.new_terminal_id, None))
    except FileNotFoundError:
        pass
    except (OSError, ValueError, Refused) as error:
        log.warning("%s was not imported: %s", path, error)
        title = f"Herdr's {path.name} was not imported"
        runtime.bulletin.post(stream.Notification(title, str(error), None, "none"))
    else:
        log.info("imported %d panes from %s", len(change.after.panes), path)


async def _import(runtime: Runtime, saved: SavedSession, terminals: Iterator[str]) -> Change:
    command = ImportSession(saved, runtime.stage, str(Path.home()), terminals, place_name)
    return await runtime.store.execute(command, "import").done()


def _read(path: Path) -> bytes:
    if path.stat().st_size > _LARGEST:
        raise ValueError(f"it is larger than {_LARGEST >> 20} MiB")
    return path.read_bytes()
