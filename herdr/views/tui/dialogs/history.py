"""Looking back: the agents' timeline, and what was closed."""

import time
from functools import partial
from itertools import groupby

from msgspec import to_builtins
from msgspec.structs import replace

from herdr.protocol.methods.history import (
    AgentTimeline,
    ClosedInfo,
    ClosedList,
    SessionClosed,
    SessionReopen,
    SessionTimeline,
    Timeline,
)
from herdr.views.history import bars
from herdr.views.tui import commands, ink, roster, spans
from herdr.views.tui.dialogs.picker import Choice, Picker, matches
from herdr.views.tui.spans import Span, Spans
from herdr.views.tui.ui import Ui

_RANGES = ("15m", "1h", "4h", "24h", "7d")
_BARS = {"blocked": "█", "working": "▆", "done": "▃", "idle": "▁", "unknown": "▁", None: " "}
_NAME_COLUMNS = 22
_TOTALS = "{:>6}{:>9}{:>9}{:>9} "


class TimelineDialog(Picker):
    width = 120
    height = 22
    verb = "go"
    nothing = "no agent ran in this time"
    key_hints = (("- +", "longer, shorter"),)

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui, "timeline")
        self._range = _RANGES.index("1h")
        self._timeline = Timeline(0, 0, [])
        self._as_of: object = None

    def sync(self) -> None:
        if (as_of := (self._range, self.ui.state.state_change_seq)) != self._as_of:
            self._as_of = as_of
            self.ui.request(SessionTimeline(_RANGES[self._range]), self._show, hold_input=False)
        super().sync()

    def shortcut(self, name: str) -> None:
        step = {"-": 1, "left": 1, "+": -1, "=": -1, "right": -1}.get(name, 0)
        self._range = min(max(self._range + step, 0), len(_RANGES) - 1)

    def filter_note(self) -> Spans:
        legend: list[Span] = []
        for status in ("working", "blocked", "done", "idle") if self._is_wide else ():
            legend += [(roster.STATUS_INKS[status], _BARS[status]), (ink.FAINT, f" {status}  ")]
        return [*legend, (ink.KEY, f"last {_RANGES[self._range]} ")]

    def choices(self) -> list[Choice]:
        titles = _TOTALS.format("turns", "working", "blocked", "unseen") * self._is_wide
        cells = max(min(self.width, self.ui.size[0]) - 4 - _NAME_COLUMNS - len(titles), 1)
        rows = [
            self._row(index, agent, cells)
            for index, agent in enumerate(self._timeline.agents)
            if matches(self.query, agent.name or "", agent.agent or "", agent.workspace)
        ]
        start = time.strftime("%a %H:%M", time.localtime(self._timeline.start / 1000))
        axis = [
            (None, " " * (_NAME_COLUMNS + 1)),
            *spans.spread([(ink.FAINT, start)], [(ink.FAINT, "now")], cells),
        ]
        return [Choice([*axis, (ink.FAINT, titles)]), *rows] if rows else []

    @property
    def _is_wide(self) -> bool:
        return self.ui.size[0] >= 80

    def _show(self, result: Timeline) -> None:
        """From the first thing that happened, if the period began before it."""
        starts = [agent.spans[0].start for agent in result.agents if agent.spans]
        self._timeline = replace(result, start=max(result.start, min(starts, default=0)))
        self.ui.refresh()

    def _row(self, index: int, agent: AgentTimeline, cells: int) -> Choice:
        name = [
            (ink.TEXT if agent.running else ink.FAINT, f" {agent.name or agent.agent}"),
            (ink.FAINT, f" · {agent.workspace}"),
        ]
        statuses = bars.bar(
            to_builtins(agent.spans), self._timeline.start, self._timeline.end, cells
        )
        bar = [
            (roster.STATUS_INKS[status or "unknown"], _BARS[status] * len(list(run)))
            for status, run in groupby(statuses)
        ]
        times = map(bars.duration, (agent.working_ms, agent.blocked_ms, agent.unseen_ms))
        totals = (ink.SOFT, _TOTALS.format(agent.turns, *times) * self._is_wide)
        left = [*spans.spread(name, (), _NAME_COLUMNS), (None, " "), *bar, totals]
        return Choice(left, (), index, partial(self.ui.focus, agent.pane_id))


class _ReopenDialog(Picker):
    height = 18
    verb = "reopen"
    nothing = "nothing closed to reopen"

    def __init__(self, ui: Ui, closed: ClosedList) -> None:
        super().__init__(ui, "reopen closed")
        self._closed = closed.closed

    def choices(self) -> list[Choice]:
        return [
            self._choice(each)
            for each in self._closed
            if matches(self.query, each.kind, each.label, each.cwd, *each.agents)
        ]

    def _choice(self, closed: ClosedInfo) -> Choice:
        panes = [commands.counted(closed.pane_count, "pane")] * (closed.pane_count > 1)
        details = " · ".join([*panes, *closed.agents, roster.short_path(closed.cwd)])
        left = [
            (ink.FAINT, f" {closed.kind:<10}"),
            (None, closed.label),
            (ink.FAINT, f"  {details}"),
        ]
        right = [(ink.FAINT, f" {roster.age(self.ui, closed.closed_at)} ago ")]
        reopening = SessionReopen(closed.id, focus=True)
        return Choice(left, right, closed.id, partial(self.ui.request, reopening))


def reopen(ui: Ui) -> None:
    ui.request(SessionClosed(), lambda closed: ui.show(_ReopenDialog(ui, closed)))
