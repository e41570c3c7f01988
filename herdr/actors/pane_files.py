"""What restoring a pane needs but the journal must not hold: one private file for each."""

import contextlib
import logging
import os
from typing import Any
from weakref import WeakValueDictionary

import msgspec
import trio

from herdr.host.files import make_private_directory, write_atomically
from herdr.host.paths import SessionPaths

log = logging.getLogger(__name__)


class PaneSecrets(msgspec.Struct, frozen=True, omit_defaults=True):
    env: dict[str, str] = {}
    agent_options: list[str] = []
    resume_argv: list[str] = []
    # Written only by 0.9.0. See `turn_marks`.
    rests: dict[int, tuple[int, list[int]]] = {}
    rests_pid: int = 0


class PaneFiles:
    def __init__(self, paths: SessionPaths) -> None:
        self.directory = paths.file("pane-private")
        self._turns: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()

    def _path(self, terminal: str) -> str:
        return os.path.join(self.directory, f"{terminal}.json")

    def read(self, terminal: str) -> PaneSecrets:
        try:
            with open(self._path(terminal), "rb") as file:
                return msgspec.json.decode(file.read(), type=PaneSecrets)
        except FileNotFoundError:
            return PaneSecrets()
        except (OSError, msgspec.DecodeError) as error:
            log.warning("cannot read %s: %s", self._path(terminal), type(error).__name__)
            return PaneSecrets()

    def write(self, terminal: str, secrets: PaneSecrets) -> None:
        """Blocks for the disk."""
        make_private_directory(self.directory)
        write_atomically(self._path(terminal), msgspec.json.encode(secrets))

    async def update(self, terminal: str, **changes: Any) -> None:
        """A failure is only logged: the pane runs as well without its file."""
        async with self._turns.setdefault(terminal, trio.Lock()):
            secrets = self.read(terminal)
            if (changed := msgspec.structs.replace(secrets, **changes)) != secrets:
                try:
                    await trio.to_thread.run_sync(self.write, terminal, changed)
                except (OSError, UnicodeError) as error:
                    log.warning("cannot save how to resume %s: %s", terminal, error)

    def copy(self, source: str, terminal: str) -> None:
        if (secrets := self.read(source)) != PaneSecrets():
            self.write(terminal, secrets)

    def remove(self, terminal: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path(terminal))
