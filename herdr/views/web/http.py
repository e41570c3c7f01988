"""The HTTP side of a connection: a file of the page, a refusal, or a WebSocket to come."""

from functools import cache
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath
from typing import NamedTuple

import h11
import trio

_MAX_HEAD_BYTES = 64 * 1024
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cache-Control", "no-cache"),
    ("Connection", "close"),
]


class Rejected(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Head(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]


class Exchange(trio.abc.Stream):
    """One request on a stream. As a stream, it gives again what `read_head` has read."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._http = h11.Connection(h11.SERVER, _MAX_HEAD_BYTES)
        self._read = bytearray()
        self._wants_body = True

    async def read_head(self) -> Head | None:
        """None if the peer left without asking."""
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                data = await self._stream.receive_some(_MAX_HEAD_BYTES)
                self._read += data
                self._http.receive_data(bytes(data))
        except h11.RemoteProtocolError as error:
            # Not h11's own words, which quote the request and so perhaps a token.
            raise Rejected(HTTPStatus(error.error_status_hint), "malformed request") from None
        if not isinstance(event, h11.Request):
            return None
        self._wants_body = event.method != b"HEAD"
        headers = {name.decode(): value.decode("latin-1") for name, value in event.headers}
        return Head(event.method.decode(), event.target.decode().partition("?")[0], headers)

    async def send_file(self, path: str) -> None:
        if path not in _page_files():
            raise Rejected(HTTPStatus.NOT_FOUND, "not found")
        await self._respond(HTTPStatus.OK, *_page_files()[path])

    async def send_rejection(self, rejected: Rejected) -> None:
        await self._respond(rejected.status, "text/plain; charset=utf-8", f"{rejected}\n".encode())

    async def _respond(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        headers = [*_HEADERS, ("Content-Type", kind), ("Content-Length", str(len(body)))]
        if status == HTTPStatus.UNAUTHORIZED:
            headers.append(("WWW-Authenticate", "Bearer"))
        head = self._http.send(
            h11.Response(status_code=status, headers=headers, reason=status.phrase)
        )
        await self._stream.send_all(head + (body if self._wants_body else b""))

    async def receive_some(self, max_bytes: int | None = None) -> bytes | bytearray:
        if not self._read:
            return await self._stream.receive_some(max_bytes)
        data = bytes(self._read[:max_bytes])
        del self._read[: len(data)]
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await self._stream.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        await self._stream.aclose()


@cache
def _page_files() -> dict[str, tuple[str, bytes]]:
    served = {
        f"/{file.name}": (_TYPES[suffix], file.read_bytes())
        for file in (files(__package__) / "page").iterdir()
        if (suffix := PurePath(file.name).suffix) in _TYPES
    }
    return served | {"/": served["/index.html"]}
