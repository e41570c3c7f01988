"""The timeline and the list of what was closed, for people to read."""

import os
import shutil
import time
from typing import TextIO
lazy from collections.abc import Sequence

from wcwidth import ljust, wcswidth

from herdr.host.quoting import visible
from herdr.views.history.bars import bar, duration
lazy from herdr.client.jsonlines import Json
lazy from herdr.events.agents import AgentStatus

# The glyphs differ too, for a pipe or a reader who cannot tell the colours apart.
_LOOK: dict[AgentStatus | None, tuple[str, str]] = {
    "working": ("█", "33"),
    "blocked": ("▓", "31"),
    "done": ("▒", "36"),
    "idle": ("─", "32"),
    "unknown": ("·", "2"),
    None: (" ", "0"),
}
_LEGEND: dict[AgentStatus, str] = {
    "working": "working",
    "blocked": "blocked",
    "done": "unseen",
    "idle": "idle",
}
_NARROWEST_BAR = 20
_LONGEST_NAME = 24
_GAP = "  "


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[visible(text) for text in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    return [_GAP.join(map(ljust, row, widths, strict=False)) for row in cells]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _axis(start: int, end: int, width: int) -> str:
    layout = "%H:%M:%S" if end - start < 3_600_000 else "%H:%M"
    if time.localtime(start / 1000)[:3] != time.localtime()[:3]:
        layout = "%m-%d %H:%M" if width > 22 else layout
    left, right = (time.strftime(layout, time.localtime(ts / 1000)) for ts in (start, end))
    return left + right.rjust(width - len(left))


def timeline_text(timeline: Json, output: TextIO) -> str:
    if not (agents := timeline["agents"]):
        return "No agent ran in that time."
    coloured = output.isatty() and not os.environ.get("NO_COLOR")

    def paint(status: AgentStatus | None) -> str:
        glyph, colour = _LOOK[status]
        return f"\x1b[{colour}m{glyph}\x1b[0m" if coloured else glyph

    names, totals = [["agent", "pane"]], [["turns", "working", "blocked", "unseen"]]
    for each in agents:
        place = f"{each['pane_id']} {_short(each['workspace'])}"
        names.append([_short(each.get("name") or each.get("agent") or ""), place])
        spent = (each["working_ms"], each["blocked_ms"], each["unseen_ms"])
        totals.append([str(each["turns"]), *map(duration, spent)])
    left, right = _columns(names), _columns(totals)
    room = shutil.get_terminal_size().columns - wcswidth(left[0] + _GAP * 2 + right[0])
    width, end = max(_NARROWEST_BAR, room), timeline["end"]
    start = min((each["spans"][0]["start"] for each in agents if each["spans"]), default=end)
    bars = ["".join(map(paint, bar(each["spans"], start, end, width))) for each in agents]
    rows = zip(left, [_axis(start, end, width), *bars], right, strict=True)
    legend = _GAP.join(f"{paint(status)} {word}" for status, word in _LEGEND.items())
    return "\n".join([*(_GAP.join(row).rstrip() for row in rows), "", legend])


def closed_text(result: Json, now: int) -> str:
    closed = result["closed"]
    if not closed:
        return "Nothing to reopen."
    rows = [["id", "kind", "closed", "panes", "agents", "label", "directory"]]
    for each in closed:
        age, panes = f"{duration(max(0, now - each['closed_at']))} ago", str(each["pane_count"])
        agents = ",".join(each["agents"]) or "-"
        rows.append([each["id"], each["kind"], age, panes, agents, each["label"], each["cwd"]])
    return "\n".join(line.rstrip() for line in _columns(rows))
