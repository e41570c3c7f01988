"""Every method and command through each interface: `python -m benchmarks.tour [ROUNDS]`.

It prints a table of its own, slowest first, and names what it left out.
"""

import json
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Any

import trio

from benchmarks import itinerary, programs
from benchmarks.api import call
from benchmarks.harness import Options, wait_until
from benchmarks.muxes import Herdr
from benchmarks.recovery import lengthen
from herdr.cli import table
from herdr.cli.parse import parse
from herdr.protocol.catalogue import METHODS
from tests import fake_agent
from tests.integration.web import Socket, Web, connect

# Panes and events.
SESSIONS = [(5, 1000), (50, 1000), (500, 1000), (50, 1_000_000)]
INTERFACES = ("Socket", "WebSocket", "CLI")
TABS_PER_WORKSPACE = 5
PANE_OUTPUT = 20_000
COMMANDS = {command["path"]: command for command in table.offered()}

Times = dict[str, list[float]]


class Tourist:
    """Times what its interface offers, and does the rest over the socket."""

    def __init__(self, herdr: Herdr, interface: str, websocket: Socket) -> None:
        self.times: Times = defaultdict(list)
        self.commands: set[str] = set()
        self._herdr, self._interface, self._websocket = herdr, interface, websocket

    async def command(self, line: str, method: str | None = None, /, **params: Any) -> Any:
        path = max((each for each in COMMANDS if f"{line} ".startswith(f"{each} ")), key=len)
        command = COMMANDS[path]
        name = method or command.get("method")
        if self._interface == "CLI":
            began = time.perf_counter()
            printed = self._herdr.run(*line.split())
            self._note(name or f"herdr {path}", began)
            self.commands.add(path)
            return json.loads(printed).get("result") if printed.startswith('{"id"') else None
        if not (method or params):
            params = parse(command, line.removeprefix(path).split())
        return await self.method(name, **params) if name else None

    async def method(self, method: str, /, **params: Any) -> Any:
        began = time.perf_counter()
        if self._interface == "WebSocket":
            request = {"id": "", "method": method, "params": params}
            request["idempotency_key"] = uuid.uuid4().hex
            await self._websocket.connection.send_message(json.dumps(request))
            result = (await self._websocket.read())["result"]
        else:
            result = call(self._herdr, method, **params)
        if self._interface != "CLI":
            self._note(method, began)
        return result

    def _note(self, name: str, began: float) -> None:
        self.times[name].append(1000 * (time.perf_counter() - began))


def _furnish(herdr: Herdr, panes: int, events: int, output: bytes) -> None:
    """A repository, an agent, and real output in every pane. Each fifth reports an agent."""
    herdr.env["PATH"] = f"{fake_agent.install(herdr.home)}:{herdr.env['PATH']}"
    herdr.write("plugin/herdr-plugin.toml", itinerary.PLUGIN_MANIFEST)
    herdr.write(".claude/settings.json", "{}")
    (herdr.home / "output").write_bytes(output[:PANE_OUTPUT].rpartition(b"\n")[0])
    subprocess.run(["git", "clone", "-q", programs.PROJECT, herdr.home / "repo"], check=True)
    herdr.start()
    call(herdr, "workspace.create", cwd=str(herdr.home / "repo"))
    for number in range(1, panes):
        first = number % TABS_PER_WORKSPACE == 0
        call(herdr, "workspace.create" if first else "tab.create", cwd="~", focus=True)
    herdr.run("server", "stop")
    trio.run(lengthen, herdr.directory / "journal", events)
    herdr.start()
    first, second, *others = (pane["pane_id"] for pane in call(herdr, "pane.list")["panes"])
    for pane in (first, *others):
        call(herdr, "pane.send_input", pane_id=pane, text=f"cat ~/output; :>~/{pane}\n")
        wait_until((herdr.home / pane).exists, "a pane's output")
    for pane in others[::5]:
        call(herdr, "pane.report_agent", pane_id=pane, source="tour", agent="guest", state="idle")
    herdr.run("agent", "start", itinerary.AGENT, "--kind", "claude", "--pane", second)


async def _travel(herdr: Herdr, web: Web, rounds: int) -> list[Tourist]:
    async with connect(web, web.token) as websocket:
        tourists = [Tourist(herdr, interface, websocket) for interface in INTERFACES]
        for _ in range(rounds):
            for tourist in tourists:
                await itinerary.follow(tourist, str(herdr.home / "plugin"))
    return tourists


def _report(sessions: list[list[Tourist]]) -> Iterator[str]:
    columns = [
        [{name: median(times) for name, times in each.times.items()} for each in tourists]
        for tourists in zip(*sessions, strict=True)
    ]
    socket, _, cli = columns
    names = sorted(
        {*socket[0], *cli[0]},
        key=lambda name: -max(each[name] for each in (socket if name in socket[0] else cli)),
    )
    yield "Milliseconds with " + " / ".join(f"{p} panes and {e:,} events" for p, e in SESSIONS)
    yield f"\n| Work | {' | '.join(INTERFACES)} |\n|---|---|---|---|"
    for column in columns:
        for figures in column:
            figures["The median of all"] = median(figures.values())
    for name in ["The median of all", *names]:
        cells = (
            " / ".join(f"{each[name]:.{int(each[name] < 10)}f}" for each in column if name in each)
            for column in columns
        )
        yield f"| {name} | {' | '.join(cells)} |"
    yield f"\nMethods left out: {', '.join(sorted(METHODS.keys() - socket[0].keys()))}"
    yield f"Commands left out: {', '.join(sorted(COMMANDS.keys() - sessions[0][-1].commands))}"


def tour(rounds: int) -> Iterator[str]:
    output, sessions = programs.OUTPUTS["compiler warnings"](), []
    for panes, events in SESSIONS:
        with Herdr(Options(rounds, tools=None)) as herdr:
            _furnish(herdr, panes, events, output)
            with Web(herdr.env) as web:
                sessions.append(trio.run(_travel, herdr, web, rounds))
    return _report(sessions)


if __name__ == "__main__":
    print(*tour(int(sys.argv[1]) if sys.argv[1:] else 5), sep="\n")
