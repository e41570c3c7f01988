"""`herdr events`: a session's events as JSON lines, each once and in order."""

import itertools
import json
import queue
import signal
import sys
import threading
import time
from typing import Annotated, NamedTuple

import msgspec

from herdr.cli import machines
from herdr.cli.call import Call, print_json
from herdr.cli.errors import Failure, Usage
from herdr.cli.fleet import Source, sources
from herdr.client import ConnectionLost, HerdrError, NotRunning, jsonlines
from herdr.client.jsonlines import Json
from herdr.host.files import write_atomically
from herdr.protocol.command_line import command

_RETRY_SECONDS = (0.2, 0.5, 1, 2, 5)
# A reader that stops reading stops us, and the server then serves us from its journal.
_MOST_QUEUED = 1024


class Place(msgspec.Struct, frozen=True):
    seq: int
    journal_id: str | None = None


class _Step(NamedTuple):
    """A source has reached `place`, with `event` if that was a matching one."""

    source: Source
    place: Place
    event: Json | None = None


class _Trouble(NamedTuple):
    source: Source
    error: HerdrError
    final: bool


@command("events", flags={"--type": "types"}, paths="cursor_file", with_machine="itself")
def events(
    call: Call,
    after: Annotated[int | None, "Start after this seq, unless the cursor file has one"] = None,
    types: Annotated[tuple[str, ...], "Only these events, such as pane.created"] = (),
    follow: Annotated[bool, "Keep waiting for more, and reconnect when need be"] = False,
    cursor_file: Annotated[str | None, "Resume from this file, and keep it current"] = None,
    all_machines: Annotated[bool, "Merge this session's with every saved machine's"] = False,
) -> int:
    """Print the session's events as JSON lines.

    With no cursor it prints every event that is kept, or with `--follow` only those from now on.
    With `--all-machines` each line has a `machine`, and one that is down is reported on stderr.
    """
    if all_machines and after:
        raise Usage("each machine has its own seq: use --after 0, or --cursor-file")
    # Lines spell pane.created as pane_created, so people type both.
    types = tuple(name if "." in name else name.replace("_", ".", 1) for name in types)
    chosen = sources(call, all_machines)
    places = _read_places(cursor_file) if cursor_file else {}
    start = None if after is None else Place(after)
    inbox: queue.Queue[_Step | _Trouble | None] = queue.Queue(_MOST_QUEUED)
    for source in chosen:
        reader = _Reader(source, places.get(source.id, start), types, follow, all_machines, inbox)
        threading.Thread(target=reader.run, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    failures = _Printer(cursor_file, places, all_machines).run(inbox, len(chosen))
    return int(failures == len(chosen))


class _Reader:
    """Follows one source in a thread of its own. None in the inbox says that it has ended."""

    def __init__(
        self,
        source: Source,
        place: Place | None,
        types: tuple[str, ...],
        follow: bool,
        merged: bool,
        inbox: queue.Queue[_Step | _Trouble | None],
    ) -> None:
        self._source = source
        self._place = place
        self._types = types
        self._follow = follow
        self._waits_for_ever = follow and merged
        self._inbox = inbox
        self._failures = 0

    def run(self) -> None:
        try:
            while self._should_retry():
                time.sleep(_RETRY_SECONDS[min(self._failures, len(_RETRY_SECONDS)) - 1])
        finally:
            self._inbox.put(None)

    def _should_retry(self) -> bool:
        try:
            self._read()
        except OSError as error:
            self._inbox.put(_Trouble(self._source, HerdrError("io_error", str(error)), True))
        except HerdrError as error:
            retry = self._waits_for_ever and isinstance(error, NotRunning | ConnectionLost)
            if not (retry and self._failures):
                self._inbox.put(_Trouble(self._source, error, not retry))
            self._failures += 1
            return retry
        return False

    def _read(self) -> None:
        if self._place is None and not self._follow:
            with self._source.client.events(follow=False) as probe:
                assert probe.cursor.started is not None
                self._place = Place(probe.cursor.started["oldest"], probe.cursor.journal_id)
        # While this loop retries for us, the client need not: the outage is reported sooner.
        patience = {"patience": 0} if self._waits_for_ever else {}
        with self._source.client.events(
            *self._types,
            after=self._place.seq if self._place else None,
            journal_id=self._place.journal_id if self._place else None,
            follow=self._follow,
            **patience,
        ) as stream:
            self._failures = 0
            # A link that has worked will come back, however long the laptop sleeps.
            self._waits_for_ever |= self._follow and self._source.id != machines.LOCAL
            for event in itertools.chain([None], stream, [None]):
                self._place = Place(stream.cursor.seq or 0, stream.cursor.journal_id)
                self._inbox.put(_Step(self._source, self._place, event))


class _Printer:
    """The cursor file never runs ahead of what has been printed."""

    def __init__(self, cursor_file: str | None, places: dict[str, Place], merged: bool) -> None:
        self._cursor_file = cursor_file
        self._places = places
        self._merged = merged
        self._unsaved = 0

    def run(self, inbox: queue.Queue[_Step | _Trouble | None], readers: int) -> int:
        """Returns how many of the readers failed."""
        failures = 0
        try:
            while readers:
                match inbox.get():
                    case _Step() as step:
                        self._print(step)
                    case _Trouble(source, error, final):
                        if final and not self._merged:
                            raise error
                        failures += final
                        report = {"machine": source.label, "error": error.body}
                        print(jsonlines.dumps(report), file=sys.stderr)
                    case None:
                        readers -= 1
                if inbox.empty() or self._unsaved >= _MOST_QUEUED:
                    self._save()
        finally:
            self._save()
        return failures

    def _print(self, step: _Step) -> None:
        if step.event is not None:
            print_json(step.event | {"machine": step.source.label} if self._merged else step.event)
            sys.stdout.flush()
        self._places[step.source.id] = step.place
        self._unsaved += 1
        if step.event is None:
            self._save()  # If the file cannot be written, nothing is printed.

    def _save(self) -> None:
        if self._cursor_file and self._unsaved:
            write_atomically(self._cursor_file, msgspec.json.encode(self._places) + b"\n")
        self._unsaved = 0


def _read_places(path: str) -> dict[str, Place]:
    """A place for each machine's id. A bare number is the local session's seq."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read().strip()
        stored = msgspec.convert(json.loads(text or "{}"), int | dict[str, Place])
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not a cursor file, and was left as it is: {error}") from None
    return {machines.LOCAL: Place(stored)} if isinstance(stored, int) else stored
