"""What is installed, and what is running."""

import sys
lazy from typing import Annotated

from herdr import PROTOCOL, reported_version
from herdr.cli.call import print_json
from herdr.client import NotRunning
from herdr.host.paths import bin_path, config_file
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.client.jsonlines import Json
lazy from herdr.config import load_config


@command("--version", aliases=("-V",))
def version(call: Call) -> None:
    """Print the version; on a terminal, also the update channel and the protocol."""
    print("herdr", reported_version())
    if sys.stdout.isatty():
        _print_fields({"channel": channel(), "protocol": PROTOCOL})


@command("status")
def status(call: Call, json: Annotated[bool, "Print JSON"] = False) -> None:
    """Describe this installation and the session's server. Exits 0 even if no server runs."""
    client, server = _client(call), _server(call)
    update = {key: server[key] for key in ("restart_needed", "server_binary_stale")}
    if json:
        print_json({"client": client, "server": server, "update": update})
        return
    print("client:")
    _print_fields({key: client[key] for key in ("version", "channel", "protocol")}, "  ")
    print("\nserver:")
    _print_fields(_server_fields(server), "  ")
    print("\nupdate:")
    _print_fields(update, "  ")


@command("status client")
def status_client(call: Call, json: Annotated[bool, "Print JSON"] = False) -> None:
    """Describe this installation."""
    client = _client(call)
    if json:
        print_json(client)
    else:
        _print_fields({key: value for key, value in client.items() if key != "session"})


@command("status server")
def status_server(call: Call, json: Annotated[bool, "Print JSON"] = False) -> None:
    """Describe the session's server."""
    server = _server(call)
    if json:
        print_json(server)
    else:
        _print_fields(_server_fields(server))


@command("channel show")
def show_channel(call: Call) -> None:
    """Print the update channel."""
    print(channel())


def channel() -> str:
    # Programs poll `status`, and loading the settings would make it four times as slow.
    try:
        with open(config_file(), "rb") as file:
            could_differ = b"preview" in file.read().lower()
    except OSError:
        could_differ = False
    if not could_differ:
        return "stable"
    return load_config(config_file()).config.update.channel


def _client(call: Call) -> Json:
    return {
        "version": reported_version(),
        "channel": channel(),
        "protocol": PROTOCOL,
        "binary": bin_path(),
        "session": call.paths.name,
    }


def _server(call: Call) -> Json:
    try:
        pong = call.ping()
    except NotRunning:
        pong = {}
    return {
        "status": "running" if pong else "not_running",
        "running": bool(pong),
        "version": pong.get("version"),
        "protocol": pong.get("protocol"),
        "capabilities": pong.get("capabilities"),
        "compatible": pong.get("protocol") == PROTOCOL if pong else None,
        "endpoint_compatible": None,
        "socket": call.paths.socket,
        "session": call.paths.name,
        "restart_needed": False,
        "server_binary_stale": pong.get("version") not in (None, reported_version()),
    }


def _server_fields(server: Json) -> Json:
    if not server["running"]:
        return {"status": "not running", "socket": server["socket"]}
    return {
        "status": "running",
        "version": server["version"],
        "endpoint_compatible": server["endpoint_compatible"],
        "private_protocol": server["protocol"],
        "private_protocol_compatible": server["compatible"],
        "socket": server["socket"],
    }


def _print_fields(fields: Json, indent: str = "") -> None:
    for name, value in fields.items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        print(f"{indent}{name}: {'unknown' if value is None else value}")
