"""Filling an empty journal with the session that the original Herdr saved."""

import logging
from pathlib import Path

from herdr.actors.runtime import Runtime
from herdr.host.repository import place_name
from herdr.model import Refused, saved_session
from herdr.model.importing import ImportSession
from herdr.protocol import stream

log = logging.getLogger(__name__)

_LARGEST = 8 * 1024 * 1024


async def import_saved_session(runtime: Runtime) -> None:
    path = Path(runtime.paths.file("session.json"))
    try:
        saved = saved_session.parse(_read(path))
        terminals = iter(runtime.new_terminal_id, None)
        command = ImportSession(saved, runtime.stage, str(Path.home()), terminals, place_name)
        change = await runtime.store.execute(command, "import").done()
    except FileNotFoundError:
        pass
    except (OSError, ValueError, Refused) as error:
        log.warning("%s was not imported: %s", path, error)
        title = f"Herdr's {path.name} was not imported"
        runtime.bulletin.post(stream.Notification(title, str(error), None, "none"))
    else:
        log.info("imported %d panes from %s", len(change.after.panes), path)


def _read(path: Path) -> bytes:
    if path.stat().st_size > _LARGEST:
        raise ValueError(f"it is larger than {_LARGEST >> 20} MiB")
    return path.read_bytes()
