"""The view stream: how the UI, the web page and attached terminals follow a session.

It runs on the client socket, or through SSH. Each message is a 4-byte length and msgpack.
A client opens with `Hello`, gets `Welcome`, and from then on folds `Changed` into its own copy
of the state with `model.apply`.
"""

import struct
from typing import Any, Literal

import msgpack
import msgspec
from msgspec import Struct

from herdr import events, model
from herdr.events.tabs import Stage
from herdr.terminal.decoder import HostCellSize, HostColour, HostScheme
from herdr.terminal.keys import Focus, Key, Paste
from herdr.terminal.mouse import Mouse

# Rises when either side could misread the other.
VERSION = 1
MAX_MESSAGE_BYTES = 64 * 1024 * 1024


class Message(Struct, frozen=True, tag=True, array_like=True):
    pass


class Hello(Message, frozen=True):
    """`client` is a short random name. Only a `ui` sizes tabs and moves the focus.

    With a cursor that the server still has, `Welcome` carries no state and the changes since
    follow. `cwd` is where the first workspace opens if there is none. `background` is for
    a UI that comes back after a break, and was not the foreground before it.
    """

    version: int
    client: str
    role: Literal["ui", "observer"]
    after: int | None = None
    journal_id: str | None = None
    cwd: str | None = None
    background: bool = False


class Show(Message, frozen=True):
    """What a UI has in front of its user. A first or new `window` size makes it the foreground."""

    tab: str
    pane: str
    stage: Stage
    window: tuple[int, int]


class Active(Message, frozen=True):
    """The user has typed or clicked here: become the foreground. `Input` implies it."""


class Watch(Message, frozen=True):
    """The terminals to get frames of, in place of the earlier ones."""

    terminals: tuple[str, ...]


class Drawn(Message, frozen=True):
    """Answers `Frames` that ask for it, so that frames never queue on a slow link."""


class Verbatim(Struct, frozen=True, tag="verbatim"):
    data: bytes


class Input(Message, frozen=True):
    """The server encodes it for the pane's modes. Mouse cells count from the pane's corner.

    A wheel notch goes to a program that wants it, becomes arrow keys on the alternate screen,
    and otherwise scrolls the history.
    """

    terminal: str
    event: Key | Mouse | Paste | Verbatim


class PasteImage(Message, frozen=True):
    """Save a picture on the server's machine, and paste its path."""

    terminal: str
    png: bytes


class ScrollBy(Message, frozen=True):
    """Scroll the pane's view, which all clients share. Positive is up, into history."""

    terminal: str
    rows: int


class HostReports(Message, frozen=True):
    """What the outer terminal has said about itself."""

    reports: tuple[Focus | HostColour | HostScheme | HostCellSize, ...]


class Control(Message, frozen=True):
    """Own a terminal until the stream ends: its size is this client's. Send it again to resize."""

    terminal: str
    cols: int
    rows: int
    takeover: bool = False


class Request(Message, frozen=True):
    """A line of the JSON API. Many may be under way; their changes arrive before their `Reply`."""

    line: bytes


ClientMessage = (
    Hello
    | Show
    | Active
    | Watch
    | Drawn
    | Input
    | PasteImage
    | ScrollBy
    | HostReports
    | Control
    | Request
)


class Welcome(Message, frozen=True):
    """`state` is the session after `seq`, for `unpack_state`; None when the cursor was taken."""

    journal_id: str
    seq: int
    state: bytes | None
    hostname: str


class Changed(Message, frozen=True):
    """One command's events, for `unpack_events`. `client` is whose request it was, if a view's."""

    last_seq: int
    ts: int
    events: bytes
    client: str | None


class Frame(Struct, frozen=True, array_like=True):
    """The rows of a terminal's view that differ from the last frame; all of them if `full`."""

    terminal: str
    cols: int
    rows: int
    full: bool
    lines: dict[int, tuple[tuple[Any, str], ...]]
    cursor: tuple[int, int, bool, int]  # col, row, visible, shape
    offset: int
    max_offset: int
    scrolled_rows: int  # ever-rising, so that a place in history can be followed as it moves
    alternate: bool
    mouse_tracking: int
    application_cursor: bool
    bracketed_paste: bool


def frame_status(frame: Frame) -> Frame:
    """All that a frame says besides its rows."""
    return msgspec.structs.replace(frame, full=False, lines={})


class Frames(Message, frozen=True):
    frames: tuple[Frame, ...]
    wants_drawn: bool


class Reply(Message, frozen=True):
    line: bytes


class Settings(Message, frozen=True):
    """The text of the server's config.toml: on connecting, and after each reload."""

    path: str
    text: str


class Foreground(Message, frozen=True):
    yours: bool


class Title(Message, frozen=True):
    terminal: str
    title: str
    stripped: str


class GitStatus(Message, frozen=True):
    workspace: str
    branch: str | None
    ahead: int
    behind: int


class WindowTitle(Message, frozen=True):
    """Overrides ui.window_title, unless None."""

    title: str | None


class Trouble(Message, frozen=True):
    """Why changes cannot be saved, or None when they can again."""

    message: str | None


class Notification(Message, frozen=True):
    title: str
    body: str | None
    position: str | None
    sound: Literal["none", "done", "request"]


class Bell(Message, frozen=True):
    terminal: str


class Copy(Message, frozen=True):
    """A program has put text on the clipboard."""

    text: str


class Refusal(Message, frozen=True):
    """A message other than a request came to nothing."""

    code: str
    message: str


class Goodbye(Message, frozen=True):
    """Do not reconnect. A stream that ends without this is a server that is restarting."""

    reason: Literal["stopped", "incompatible", "taken_over", "terminal_owned"]
    message: str


ServerMessage = (
    Welcome
    | Changed
    | Frames
    | Reply
    | Settings
    | Foreground
    | Title
    | GitStatus
    | WindowTitle
    | Trouble
    | Notification
    | Bell
    | Copy
    | Refusal
    | Goodbye
)

_LENGTH = struct.Struct(">I")
_ENCODER = msgspec.msgpack.Encoder()


def pack(message: Message) -> bytes:
    body = _ENCODER.encode(message)
    return _LENGTH.pack(len(body)) + body


class BadStream(Exception):
    pass


class Unpacker[M]:
    """Bytes in, messages out: `Unpacker[ServerMessage](ServerMessage)`."""

    def __init__(self, messages: Any) -> None:
        self._decoder = msgspec.msgpack.Decoder(messages)
        self._buffer = bytearray()

    def feed(self, data: bytes | bytearray) -> list[M]:
        buffer, messages, start = self._buffer, [], 0
        buffer += data
        while len(buffer) - start >= _LENGTH.size:
            [length] = _LENGTH.unpack_from(buffer, start)
            if length > MAX_MESSAGE_BYTES:
                raise BadStream("this is not a view stream, or a message is too large")
            end = start + _LENGTH.size + length
            if end > len(buffer):
                break
            try:
                messages.append(self._decoder.decode(buffer[start + _LENGTH.size : end]))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise BadStream(str(error)) from None
            start = end
        del buffer[:start]
        return messages


# State and events go through msgpack itself, which can carry a file name that is not UTF-8.
def _pack_value(value: Any) -> bytes:
    return bytes(msgpack.packb(value, unicode_errors="surrogatepass"))


def _unpack_value(data: bytes) -> Any:
    return msgpack.unpackb(data, unicode_errors="surrogatepass")


def pack_state(state: model.Session) -> bytes:
    return _pack_value(model.dump(state))


def unpack_state(data: bytes) -> model.Session:
    return model.load(_unpack_value(data))


def pack_events(changed: tuple[events.Event, ...]) -> bytes:
    return _pack_value([events.encode(event) for event in changed])


def unpack_events(data: bytes) -> list[events.Event]:
    return [events.decode(value) for value in _unpack_value(data)]
