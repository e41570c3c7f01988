"""What to send, and when to send it again. Both clients follow these rules; there is no I/O."""

import os
import time
lazy from collections.abc import Iterable

from herdr import PROTOCOL
from herdr.client import jsonlines
from herdr.client.errors import ConnectionLost, HerdrError, NotRunning
lazy from herdr.client.declared import effect_of
lazy from herdr.client.jsonlines import Json

PING_ID = "api-client:status"
READ_SIZE = 1 << 16
# A request that kills every server that reads it must not be offered for ever.
_MOST_ATTEMPTS = 5
_LONGEST_PAUSE = 0.5


def is_this_implementation(pong: Json) -> bool:
    """The original Herdr serves the same protocol, without idempotency keys or cursors."""
    return pong.get("implementation") == "python"


def check_protocol(pong: Json) -> None:
    served = pong.get("protocol")
    if served != PROTOCOL:
        raise HerdrError(
            "protocol_mismatch",
            f"client protocol {PROTOCOL} differs from server protocol {served}; restart the "
            "server with this version, or upgrade the client. `herdr server stop` ends its panes",
        )


def open_envelope(line: bytes) -> Json:
    """The reply or event in `line`. Raises the error that it carries."""
    try:
        envelope = jsonlines.decode(line)
    except ValueError as error:
        raise HerdrError("invalid_response", f"the server's reply is {error}") from None
    match envelope:
        case {"error": {"code": code, "message": message}}:
            raise HerdrError(code, message, envelope)
        case {"result": dict()} | {"event": str()}:
            return envelope
    raise HerdrError("invalid_response", "the server's reply has neither a result nor an error")


class Request:
    """One call, over as many connections as it takes.

    `keyed` says that the server honours idempotency keys, so a change can be sent twice.
    """

    def __init__(self, method: str, params: Json, request_id: str, keyed: bool) -> None:
        self._method = method
        self._params = params
        self._envelope: Json = {"id": request_id, "method": method, "params": params}
        self._keyed = keyed
        if keyed:
            self._envelope["idempotency_key"] = os.urandom(16).hex()
        self._began = time.monotonic()
        self._attempts = 0

    def line(self) -> bytes:
        self._attempts += 1
        return jsonlines.encode(self._envelope)

    def lost(self) -> None:
        """Prepare another attempt after a connection ended with no reply, or raise."""
        # Only a restart pays for importing the declarations.
        effect = effect_of(self._method)
        if not (effect == "read" or (effect == "change" and self._keyed)):
            raise ConnectionLost(
                "outcome_unknown",
                f"the connection ended before {self._method} was answered; it may have taken "
                "effect, so it was not sent again",
            )
        if self._attempts == _MOST_ATTEMPTS:
            raise ConnectionLost(
                "server_unavailable",
                f"the connection ended {_MOST_ATTEMPTS} times before {self._method} was answered",
            )
        if effect == "read":
            self._envelope["params"] = self._with_time_left(self._params)
        elif isinstance(wait := self._params.get("wait"), dict):
            self._envelope["params"] = {**self._params, "wait": self._with_time_left(wait)}

    def _with_time_left(self, wait: Json) -> Json:
        if wait.get("timeout_ms") is None:
            return wait
        spent = round((time.monotonic() - self._began) * 1000)
        return {**wait, "timeout_ms": max(0, wait["timeout_ms"] - spent)}


class Cursor:
    """A place in a session's events: `seq` is that of the last event handed out."""

    def __init__(
        self,
        types: Iterable[str | Json],
        after: int | None,
        journal_id: str | None,
        follow: bool,
        patience: float,
    ) -> None:
        self._entries = [{"type": entry} if isinstance(entry, str) else entry for entry in types]
        self.seq = after
        self.journal_id = journal_id
        self.started: Json | None = None  # the latest acknowledgement
        self.ended = False
        self._follow = follow
        self._patience = patience
        self._waited = 0.0
        self._unread: list[bytes] = []

    def request_line(self) -> bytes:
        params: Json = {"subscriptions": self._entries or [{"type": "*"}]}
        if self.seq is not None:
            params["after"] = self.seq
        if self.journal_id is not None:
            params["journal_id"] = self.journal_id
        if not self._follow:
            params["follow"] = False
        return jsonlines.encode(
            {"id": "cli:events", "method": "events.subscribe", "params": params}
        )

    def acknowledged(self, lines: list[bytes]) -> None:
        """Take the first lines of a new connection."""
        if not lines:
            raise ConnectionLost("server_unavailable", "the subscription was not acknowledged")
        started = open_envelope(lines[0])["result"]
        if "seq" not in started:
            raise HerdrError("cursor_unknown", "this server keeps no journal to resume from")
        if self.seq is None:
            self.seq = started["seq"]
        self.journal_id = started["journal_id"]
        self._waited = 0.0
        self.started = started
        self.received(lines[1:])

    def received(self, lines: list[bytes]) -> bool:
        """Take more lines. False if there are none, because the connection has ended."""
        self._unread = lines[::-1]
        return bool(lines)

    def take(self) -> Json | None:
        """The next event that has arrived, if any."""
        if not self._unread:
            return None
        line = open_envelope(self._unread.pop())
        if "event" not in line:
            self.ended = True
            self.seq = line["result"]["seq"]
            return None
        self.seq = line.get("seq", self.seq)
        return line

    def pause_after(self, failure: HerdrError) -> float:
        """Seconds to wait before connecting again. Raises a failure that waiting won't cure."""
        passing = isinstance(failure, ConnectionLost) or (
            isinstance(failure, NotRunning) and self.started is not None
        )
        if not passing or self._waited >= self._patience:
            raise failure
        pause = min(max(self._waited, 0.02), _LONGEST_PAUSE)
        self._waited += pause
        return pause
