"""Starts `herdr web`: checks its options, listens, prints the links."""

import errno
import ipaddress
import signal
import socket
import ssl
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

import segno
import trio

from herdr.host.paths import SessionPaths
from herdr.views.web.access import Hosts, Tokens
from herdr.views.web.gateway import Gateway

DEFAULT_PORT = 7420


class CannotServe(Exception):
    """The message tells the user what to change."""


class WebOptions(NamedTuple):
    listen: str | None = None
    read_only: bool = False
    tls_cert: str | None = None
    tls_key: str | None = None
    allowed_hosts: Sequence[str] = ()
    rotate_token: bool = False


def run_web(paths: SessionPaths, options: WebOptions, start_session: Callable[[], None]) -> None:
    """Serve until interrupted. Raises CannotServe."""
    host, port = _address(options.listen)
    context = _tls_context(options)
    tokens = Tokens(paths.file("web-tokens"))
    if options.rotate_token or not tokens.current():
        tokens.rotate()
    with _listen(host, port, context is not None) as listener:
        start_session()
        bound, port = listener.getsockname()[:2]
        if ipaddress.ip_address(bound).is_unspecified:
            host = socket.gethostname()
        shown = _link_authority(host, port, options.allowed_hosts if context else ())
        _announce(f"{'https' if context else 'http'}://{shown}/", tokens, options.read_only)
        gateway = Gateway(paths, tokens, Hosts(host, options.allowed_hosts), options.read_only)
        trio.run(_serve, gateway, listener, context)


def _address(listen: str | None) -> tuple[str, int | None]:
    text = f":{listen}" if listen and listen.isdigit() else listen or ""
    try:
        parts = urlsplit(f"//{text}")
        if parts.netloc == text:
            return parts.hostname or "127.0.0.1", parts.port
    except ValueError:
        pass
    raise CannotServe(f"--listen takes HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}, not {listen!r}")


def _tls_context(options: WebOptions) -> ssl.SSLContext | None:
    cert, key = options.tls_cert, options.tls_key
    if cert is None and key is None:
        return None
    if cert is None or key is None:
        raise CannotServe("--tls-cert and --tls-key go together")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key)
    except ssl.SSLError:
        raise CannotServe(f"{cert} and {key} are not a PEM certificate and its key") from None
    except OSError as error:
        raise CannotServe(f"cannot read {cert} and {key}: {error.strerror}") from None
    return context


def _listen(host: str, port: int | None, encrypted: bool) -> socket.socket:
    """Without a `port`, takes the default one or, if another session has it, any."""
    wanted = DEFAULT_PORT if port is None else port
    try:
        # IPv4 first: `localhost` may have both, and browsers try both.
        family, *_, address = min(socket.getaddrinfo(host, wanted, type=socket.SOCK_STREAM))
        if not encrypted and not ipaddress.ip_address(address[0]).is_loopback:
            raise CannotServe(
                f"{host} is not loopback, and the token would cross the network in the clear: "
                "give --tls-cert and --tls-key, or reach 127.0.0.1 through an SSH tunnel"
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0, encrypted)
        raise CannotServe(f"cannot listen on {host}:{wanted}: {error}") from None


def _link_authority(host: str, port: int, names: Sequence[str]) -> str:
    """With TLS, the first allowed name is the one that the certificate is for."""
    name = next((name for name in names if ":" not in name), host)
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"


def _announce(base: str, tokens: Tokens, read_only: bool) -> None:
    links = {role: f"{base}#token={token.decode()}" for role, token in tokens.current().items()}
    link = links["read_only" if read_only else "full"]
    print(link)
    if (sys.stdout.encoding or "").lower() == "utf-8":
        segno.make_qr(link, error="L").terminal(compact=True, border=2)
    if read_only:
        print("Whoever has this link can read every pane.")
    else:
        print(f"Whoever has this link can run commands as you. Read-only: {links['read_only']}")
    print("Ctrl+C stops serving; `herdr web --rotate-token` revokes every link.", flush=True)


async def _serve(gateway: Gateway, bound: socket.socket, context: ssl.SSLContext | None) -> None:
    plain = trio.SocketListener(trio.socket.from_stdlib_socket(bound))
    listener = trio.SSLListener(plain, context, https_compatible=True) if context else plain
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(trio.serve_listeners, gateway.handle, [listener])
            await anext(signals)
            nursery.cancel_scope.cancel()
