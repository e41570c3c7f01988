"""Who may connect, and what they may call. A connection is as good as a shell."""

import hmac
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec.structs import replace

from herdr.host.files import write_atomically
from herdr.model import Refused
from herdr.protocol.registry import Params

Role = Literal["full", "read_only"]
_ROLES: tuple[Role, ...] = ("full", "read_only")
_TOKEN_BYTES = 24
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

# By name, so that a new method is refused until someone has thought about it.
READ_ONLY_METHODS = frozenset(
    {
        "ping",
        *(f"session.{name}" for name in ("snapshot", "timeline", "closed")),
        *(f"events.{name}" for name in ("subscribe", "wait")),
        *(f"{noun}.{name}" for noun in ("workspace", "tab", "pane") for name in ("list", "get")),
        *(f"pane.{name}" for name in ("current", "layout", "edges", "neighbor", "read", "screen")),
        *(f"pane.{name}" for name in ("wait_for_output", "search", "selection.read")),
        *(f"pane.{name}" for name in ("copy_motion", "copy_search", "link.resolve")),
        *(f"agent.{name}" for name in ("list", "get", "read", "wait", "wait_any", "wait_all")),
    }
)


def for_reading(params: Params[Any]) -> Params[Any]:
    """The call as a read-only client may make it. Raises Refused."""
    name = params.declaration.name
    if name not in READ_ONLY_METHODS:
        raise Refused("read_only", f"this token is read-only, and may not call {name}")
    return replace(params, scroll=False) if "scroll" in params.__struct_fields__ else params


class Tokens:
    """A session's two tokens. They are read for every check, so a rotation takes hold at once."""

    def __init__(self, path: str) -> None:
        self._path = Path(path)

    def rotate(self) -> None:
        lines = (f"{secrets.token_urlsafe(_TOKEN_BYTES)}\n" for _ in _ROLES)
        write_atomically(self._path, "".join(lines).encode())

    def current(self) -> dict[Role, bytes]:
        """Empty if the file is missing or damaged."""
        try:
            tokens = self._path.read_bytes().split()
        except OSError:
            return {}
        whole = len(tokens) == len(_ROLES) and min(map(len, tokens)) >= _TOKEN_BYTES
        return dict(zip(_ROLES, tokens, strict=True)) if whole else {}

    def role_of(self, offered: bytes) -> Role | None:
        tokens = self.current().items()
        matches = [role for role, token in tokens if hmac.compare_digest(token, offered)]
        return matches[0] if matches else None


class Hosts:
    """Keeps out other sites' pages, including those whose name has been pointed at us."""

    def __init__(self, own: str, allowed: Iterable[str]) -> None:
        self._proxies = {_authority(name) for name in allowed}
        self._names = {own.lower(), *_LOOPBACK_NAMES, *(name for name, _ in self._proxies if name)}

    def allows_host(self, host: str) -> bool:
        # Any port: an SSH tunnel may end on another.
        return _authority(host)[0] in self._names

    def allows_origin(self, origin: str, host: str) -> bool:
        scheme, _, authority = origin.partition("://")
        return scheme in ("http", "https") and (
            _authority(authority) in {_authority(host), *self._proxies} - {(None, None)}
        )


def _authority(text: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        return (None, None) if "@" in text else (parts.hostname, parts.port)
    except ValueError:
        return None, None
