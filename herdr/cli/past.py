"""Reading a session's journal from the command line, with or without a server."""

import contextlib
import logging
from collections.abc import Callable, Iterator

import msgspec

from herdr.actors.past import open_past
from herdr.cli.call import Call
from herdr.client import HerdrError
from herdr.client.jsonlines import Json
from herdr.journal.errors import JournalError
from herdr.journal.replay import Replay
from herdr.model import Refused, Session
from herdr.protocol.registry import Result


@contextlib.contextmanager
def journal_of(call: Call) -> Iterator[Replay[Session]]:
    logging.disable()  # What replay would log, `journal verify` reports.
    past = open_past(call.paths.journal)
    if not past.reader.disk.names():
        raise HerdrError("journal_not_found", f"there is no journal in {call.paths.journal}")
    try:
        yield past
    except (JournalError, Refused) as error:
        raise HerdrError(error.code, str(error).removeprefix(f"{error.code}: ")) from None


def project(call: Call, projection: Callable[[Replay[Session], int], Result]) -> Json:
    """What a server would answer, worked out from the files."""
    with journal_of(call) as past:
        result: Json = msgspec.to_builtins(projection(past, past.reader.last_seq()))
        return result
