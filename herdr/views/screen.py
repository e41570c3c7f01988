"""A terminal's rows for a client that draws them itself, and what such a client has seen."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from herdr.model import Pane
from herdr.protocol.methods.web import Look, Screen, ScreenRow
from herdr.terminal import style
from herdr.terminal.cells import cells_of
from herdr.terminal.emulator import Terminal
from herdr.terminal.keys import Key, parse_key
from herdr.terminal.style import Line

_ATTRIBUTES = ("bold", "dim", "italic", "reverse", "hidden", "underline", "strike", "overline")
# Agents blink a bullet or spin a braille pattern beside a dialog that has not changed.
# Before a numbered choice, though, a bullet is the selection, and without colour its only sign.
_STEADY_WORD = re.compile(r"●(?= +\d+\. )|[^\s●⏺•◦\u2800-\u28ff]+")
_MOVES = frozenset(map(parse_key, ("up", "down", "left", "right", "tab", "pageup", "pagedown")))
# These pick nothing, so they may go to a working agent, whose screen never holds still.
_INTERRUPTS = frozenset(map(parse_key, ("esc", "ctrl+c", "pageup", "pagedown")))


def only_moves(keys: Sequence[Key]) -> bool:
    return _MOVES.issuperset(keys)


class PaneScreen(NamedTuple):
    pane: Pane
    terminal: Terminal

    @property
    def version(self) -> str:
        return f"{self._occupant}/{self.terminal.revision}"

    def describe(self, top: int | None, known: Collection[int]) -> Screen:
        terminal = self.terminal
        live_top, kept = terminal.scrolled_rows, terminal.history_rows
        offset = 0 if top is None else min(max(live_top - top, 0), kept)
        lines = terminal.viewport(offset)
        looks: dict[str, int] = {}
        rows = []
        for line in lines:
            digest = _digest(line)
            rows.append(ScreenRow(digest, None if digest in known else list(_runs(line, looks))))
        col, row, visible, _ = terminal.cursor_state()
        return Screen(
            version=self.version,
            seen=f"{self._occupant}/{self._wording(lines)}",
            cols=terminal.cols,
            top=live_top - offset,
            oldest=live_top - kept,
            rows=rows,
            looks=list(map(_look, looks)),
            cursor=(col, row) if visible and not offset else None,
        )

    def still_holds(self, seen: str, text: str, keys: Sequence[Key]) -> bool:
        """Whether an answer to the screen that gave `seen` still means what its sender meant."""
        occupant, _, wording = seen.rpartition("/")
        if occupant != self._occupant:
            return False
        if self.pane.agent.state == "working" and not text and _INTERRUPTS.issuperset(keys):
            return True
        return wording == self._wording(self.terminal.viewport())

    @property
    def _occupant(self) -> str:
        agent = self.pane.agent
        return f"{self.pane.terminal}:{agent.label or ''}:{agent.state_change_seq}"

    def _wording(self, lines: list[Line]) -> str:
        """Covers each word's style too, which is how a dialog shows its selected choice.

        Empty without an agent: a plain pane takes keys whatever it is printing.
        """
        if not self.pane.agent.present:
            return ""
        runs = (run for line in lines for run in line)
        return str(_digest([(look, w) for look, text in runs for w in _STEADY_WORD.findall(text)]))


def _digest(value: object) -> int:
    """48 bits, which a JavaScript number holds exactly."""
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=6).digest())


def _look(wire_style: str) -> Look:
    look = style.decode(wire_style)
    attributes = [name for name in _ATTRIBUTES if getattr(look, name)]
    return Look(look.foreground, look.background, attributes, look.link)


def _runs(line: Line, looks: dict[str, int]) -> Iterator[tuple[int, str, int]]:
    """A run is ASCII, or one other cell repeated, so that a font cannot push columns about."""
    for wire_style, text in line:
        look = looks.setdefault(wire_style, len(looks))
        if text.isascii():
            yield look, text, len(text)
            continue
        cells = cells_of(text)
        ends = [*cells[1:], " "]
        sized = [(cell, 1 if after else 2) for cell, after in zip(cells, ends, strict=True) if cell]
        for _, group in groupby(sized, lambda each: each[0].isascii() or each):
            pieces, widths = zip(*group, strict=True)
            yield look, "".join(pieces), sum(widths)
