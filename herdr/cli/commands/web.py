"""Serving a session to browsers and WebSocket clients."""

from typing import Annotated

from herdr.cli.call import Call
from herdr.cli.commands.launch import start
from herdr.cli.errors import Failure
from herdr.protocol.command_line import command
lazy from herdr.views.web.launch import CannotServe, WebOptions, run_web


@command("web", paths="tls_cert tls_key", with_machine="refused")
def web(
    call: Call,
    listen: Annotated[str | None, "HOST:PORT; by default loopback. Other hosts need TLS"] = None,
    read_only: Annotated[bool, "Let no client change or type anything"] = False,
    tls_cert: Annotated[str | None, "A PEM certificate, to serve HTTPS"] = None,
    tls_key: Annotated[str | None, "The certificate's key"] = None,
    allow_host: Annotated[tuple[str, ...], "Another name that browsers may use for us"] = (),
    rotate_token: Annotated[bool, "Make new tokens, revoking every earlier link"] = False,
) -> None:
    """Serve a page for answering agents, and the API at /ws. Prints the link first.

    The link is as good as a shell on this machine. It starts the session if need be.
    """
    options = WebOptions(listen, read_only, tls_cert, tls_key, allow_host, rotate_token)
    try:
        run_web(call.paths, options, lambda: start(call))
    except CannotServe as error:
        raise Failure(f"herdr: {error}") from None
