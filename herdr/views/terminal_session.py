"""One terminal as JSON lines, for programs that draw it themselves and perhaps type into it."""

import base64
import sys
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

import msgspec
import trio

from herdr.protocol import stream
from herdr.protocol.methods.server import Ping
from herdr.terminal import keys, style
from herdr.terminal.cells import cells_of
from herdr.terminal.mouse import Mouse, MouseAction, MouseButton
from herdr.views.link import Connect, Disconnected, Link

LONGEST_SIDE = 4096
Side = Annotated[int, msgspec.Meta(ge=1, le=LONGEST_SIDE)]
Cell = Annotated[int, msgspec.Meta(ge=0, le=LONGEST_SIDE)]
_LONGEST_LINE = 4 * 1024 * 1024
# The bits of `modifiers` in a command, in order.
_MODIFIERS = (keys.SHIFT, keys.CTRL, keys.ALT)
_ACTIONS: dict[str, MouseAction] = {
    "down": "press",
    "up": "release",
    "drag": "drag",
    "move": "move",
}


class _Command(msgspec.Struct, tag_field="type"):
    pass


class _Input(_Command, tag="terminal.input"):
    text: str | None = None
    data: bytes | None = msgspec.field(name="bytes", default=None)

    def __post_init__(self) -> None:
        if (self.text is None) == (self.data is None):
            raise ValueError("terminal.input takes either text or bytes")


class _Resize(_Command, tag="terminal.resize"):
    cols: Side
    rows: Side


class _Scroll(_Command, tag="terminal.scroll"):
    direction: Literal["up", "down"]
    lines: Side
    source: Literal["wheel", "page_key"] = "wheel"
    column: Cell | None = None
    row: Cell | None = None
    modifiers: int = 0


class _Mouse(_Command, tag="terminal.mouse"):
    action: Literal["down", "up", "drag", "move"]
    column: Cell
    row: Cell
    button: Literal["left", "right", "middle"] = "left"
    modifiers: int = 0


class _Release(_Command, tag="terminal.release"):
    pass


_COMMANDS = msgspec.json.Decoder(_Input | _Resize | _Scroll | _Mouse | _Release)


class TerminalSession:
    """Frames show the terminal's first `cols` columns and `rows` rows."""

    def __init__(
        self,
        connect: Connect,
        terminal: str,
        cols: int,
        rows: int,
        emit: Callable[[dict[str, Any]], None],
    ) -> None:
        self._link = Link(connect, "observer")
        self._terminal = terminal
        self._size = cols, rows
        self._emit = emit
        self._frames = 0
        self._latest: stream.Frame | None = None
        self._lines: dict[int, style.Line] = {}
        self._drawn_size: tuple[int, int] | None = None
        self._framed = trio.Event()
        self._takeover = False

    async def observe(self) -> str:
        """Emit frames until the terminal or the session ends. Returns why it ended."""
        self._link.declare(stream.Watch((self._terminal,)))
        try:
            await self._link.run(self._on_message)
        except Disconnected as ended:
            self._emit({"type": "terminal.closed", "reason": str(ended)})
            return ended.reason
        return "lost"

    async def control(self, takeover: bool) -> str:
        """Also own the terminal's size, and obey the commands on stdin until it ends."""
        self._takeover = takeover
        self._resize(*self._size)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._obey_stdin)
            reason = await self.observe()
            nursery.cancel_scope.cancel()
        return reason

    def _on_message(self, message: stream.ServerMessage) -> None:
        if isinstance(message, stream.Frames):
            for frame in message.frames:
                self._draw(frame)
            if message.wants_drawn:
                self._link.send(stream.Drawn())
        elif isinstance(message, stream.Refusal):
            print(f"herdr: {message.message}", file=sys.stderr)
        elif self._terminal not in self._link.state.pane_of_terminal:
            raise Disconnected(f"terminal {self._terminal} has closed", "closed")

    def _draw(self, frame: stream.Frame) -> None:
        self._latest = frame
        self._framed.set()
        self._lines = frame.lines if frame.full else self._lines | frame.lines
        full = frame.full or self._drawn_size != self._size
        cols, rows = self._drawn_size = self._size
        parts = ["\x1b[?2026h\x1b[?25l", style.RESET, "\x1b[2J" * full]
        for row, line in (self._lines if full else frame.lines).items():
            if row < rows:
                shown = line if frame.cols <= cols else _cut(line, cols)
                parts += [f"\x1b[{row + 1};1H\x1b[2K", style.to_ansi(shown)]
        col, row, visible, shape = frame.cursor
        if visible and col < cols and row < rows:
            parts.append(f"\x1b[{row + 1};{col + 1}H\x1b[{shape} q\x1b[?25h")
        self._frames += 1
        self._emit(
            {
                "type": "terminal.frame",
                "seq": self._frames,
                "encoding": "ansi",
                "width": cols,
                "height": rows,
                "full": full,
                "bytes": base64.b64encode("".join([*parts, "\x1b[?2026l"]).encode()).decode(),
            }
        )

    async def _obey_stdin(self) -> None:
        await self._framed.wait()
        # Unbuffered reads would be slow, and sys.stdin's own lock would block the exit.
        stdin = open(0, "rb", closefd=False)  # noqa: SIM115, ASYNC230
        while line := await trio.to_thread.run_sync(
            stdin.readline, _LONGEST_LINE, abandon_on_cancel=True
        ):
            try:
                command = _COMMANDS.decode(line) if line.strip() else None
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                print(f"herdr: ignored a command: {error}", file=sys.stderr)
                continue
            if isinstance(command, _Release):
                break
            self._obey(command)
        # The reply shows that the server has taken everything sent before the request.
        self._link.request(Ping(), self._detach)

    def _detach(self, _answer: object) -> None:
        raise Disconnected("detached", "released")

    def _obey(self, command: _Command | None) -> None:
        match command:
            case _Input(text, data):
                self._type(stream.Verbatim(data or (text or "").encode()))
            case _Resize(cols, rows):
                self._resize(cols, rows)
            case _Scroll():
                self._scroll(command)
            case _Mouse(action, column, row, button, modifiers):
                held: MouseButton = "none" if action == "move" else button
                self._type(Mouse(_ACTIONS[action], held, column, row, _modifiers(modifiers)))

    def _type(self, event: keys.Key | Mouse | stream.Verbatim) -> None:
        self._link.send(stream.Input(self._terminal, event))

    def _resize(self, cols: int, rows: int) -> None:
        self._size = cols, rows
        self._link.declare(stream.Control(self._terminal, cols, rows, self._takeover))

    def _scroll(self, scroll: _Scroll) -> None:
        up, frame = scroll.direction == "up", self._latest
        if frame is None or not (frame.alternate or frame.mouse_tracking):
            self._link.send(stream.ScrollBy(self._terminal, scroll.lines if up else -scroll.lines))
        elif scroll.source == "page_key":
            self._type(keys.parse_key("pageup" if up else "pagedown"))
        else:
            wheel: MouseButton = "wheel_up" if up else "wheel_down"
            column, row = scroll.column or 0, scroll.row or 0
            self._type(Mouse("press", wheel, column, row, _modifiers(scroll.modifiers)))


def _modifiers(bits: int) -> int:
    return sum(ours for place, ours in enumerate(_MODIFIERS) if bits >> place & 1)


def _cut(line: style.Line, cols: int) -> Iterator[tuple[str, str]]:
    for look, text in line:
        cells = cells_of(text)
        if len(cells) > cols:
            # An empty cell is the right half of a wide character, which must go whole.
            yield look, "".join(cells[: cols if cells[cols] else cols - 1])
            return
        yield look, text
        cols -= len(cells)
