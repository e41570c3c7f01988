"""Where an agent's turns start, kept on its pane's tape.

No file may hold these: trying every short secret against a line's checksum takes seconds.
"""

import logging
from collections.abc import Container
from pathlib import Path

import msgspec

from herdr.actors.pane_files import PaneFiles
from herdr.terminal.tape import Tape

log = logging.getLogger(__name__)


class Rest(msgspec.Struct, frozen=True, array_like=True):
    """An agent's screen before a turn, which starts at the first of its lines that has changed."""

    mark: int
    line_checksums: list[int]


class TurnMarks(msgspec.Struct, frozen=True):
    """By turn, for the agent with this process id."""

    pid: int = 0
    rests: dict[int, Rest] = {}
    openings: dict[int, int] = {}

    @classmethod
    def on(cls, tape: Tape) -> TurnMarks:
        return msgspec.json.decode(tape.note or b"{}", type=cls)

    def keep_on(self, tape: Tape) -> None:
        tape.keep_note(msgspec.json.encode(self))


async def move_off_disk(files: PaneFiles, terminal: str, tape: Tape) -> None:
    """Version 0.9.0 kept them in the pane's file."""
    if (saved := files.read(terminal)).rests_pid:
        if not tape.note:
            rests = {turn: Rest(*rest) for turn, rest in saved.rests.items()}
            TurnMarks(saved.rests_pid, rests).keep_on(tape)
        await files.update(terminal, rests={}, rests_pid=0)


def drop_from_closed_panes(files: PaneFiles, open_terminals: Container[str]) -> None:
    """The same for panes that will never have a tape again. Blocks for the disk."""
    for terminal in (path.stem for path in Path(files.directory).glob("*.json")):
        if terminal not in open_terminals and (saved := files.read(terminal)).rests_pid:
            try:
                files.write(terminal, msgspec.structs.replace(saved, rests={}, rests_pid=0))
            except OSError as error:
                log.warning("cannot clean the private file of %s: %s", terminal, error)
