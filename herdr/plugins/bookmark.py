"""How far in the journal a plugin's hooks have got."""

import logging
import os
from pathlib import Path

from herdr.host.files import make_private_directory, open_private

log = logging.getLogger(__name__)


class Bookmark:
    """One small write in place, with no sync: a killed server loses nothing, and a power cut
    leaves an earlier position, which repeats hooks but skips none.
    """

    def __init__(self, path: Path, journal_id: str) -> None:
        self._path = path
        self._journal_id = journal_id

    def read(self) -> int | None:
        try:
            seq, journal_id = self._path.read_text("ascii").split()
            return int(seq) if journal_id == self._journal_id else None
        except OSError, ValueError:
            return None

    def write(self, seq: int) -> None:
        try:
            make_private_directory(self._path.parent)
            fd = open_private(self._path, os.O_WRONLY | os.O_CREAT)
            try:
                os.write(fd, f"{seq:016} {self._journal_id}\n".encode())
            finally:
                os.close(fd)
        except OSError as error:
            log.warning("hooks may repeat after a restart: %s", error)
