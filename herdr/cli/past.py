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
from herdr.journal.recovery import check_nothing_follows
from herdr.journal.replay import Replay
from herdr.model import Refused, Session
from herdr.protocol.registry import Result


@contextlib.contextmanager
def journal_of(call: Call) -> Iterator[Replay[Session]]:
    logging.disable()  # What replay would log, `journal verify` reports.
    past = open_past(call.paths.journal)
    if not past.reader.disk.names():
        raise _no_journal(call)
    try:
        yield past
    except (JournalError, Refused) as error:
        raise HerdrError(error.code, str(error).removeprefix(f"{error.code}: ")) from None


def _no_journal(call: Call) -> HerdrError:
    return HerdrError("journal_not_found", f"there is no journal in {call.paths.journal}")


def project(call: Call, projection: Callable[[Replay[Session], int], Result]) -> Json:
    """What a server would answer, worked out from the files."""
    with journal_of(call) as past:
        check_nothing_follows(past.reader)
        if not past.reader.bases():
            raise _no_journal(call)
        result: Json = msgspec.to_builtins(projection(past, past.reader.last_seq()))
        return result
