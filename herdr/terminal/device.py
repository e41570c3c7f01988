"""The screen as a program talks to it: modes, keyboard protocols, queries and OSC commands."""

import base64
import binascii
import os
from collections import deque
from string import punctuation
from typing import Any
from urllib.parse import quote, unquote

from pyte.graphics import FG_BG_256
from pyte.modes import DECAWM, DECOM, DECTCEM, IRM, LNM

from herdr import __version__
from herdr.terminal import notices
from herdr.terminal.cells import shown
from herdr.terminal.history import History
from herdr.terminal.modes import Modes
from herdr.terminal.notices import Host, Notice, Rgb
from herdr.terminal.pen import parameters_of, with_link
from herdr.terminal.screen import Screen

MAX_REPLIES = 256 * 1024
MAX_NOTICES = 64
MAX_STATUS_REPORTS = 64
MAX_TITLE = 256
MAX_FIELD = 4096
"""Of a link, a directory or a status report."""
MAX_KEYBOARD_STACK = 16


def private(mode: int) -> int:
    """A DEC private mode's number in pyte's set of modes."""
    return mode << 5


CURSOR_KEYS, KEYPAD, FOCUS, ALTERNATE_SCROLL = map(private, (1, 66, 1004, 1007))
PASTE, SYNCHRONIZED, SCHEME_REPORTS = map(private, (2004, 2026, 2031))
_FLAGS = {
    *(CURSOR_KEYS, KEYPAD, FOCUS, ALTERNATE_SCROLL, PASTE, SYNCHRONIZED, SCHEME_REPORTS),
    *(DECOM, DECAWM, DECTCEM, private(12)),
}
_MOUSE_TRACKING = (9, 1000, 1002, 1003)
_MOUSE_ENCODINGS = (1005, 1006, 1016)
_ALTERNATE_SCREENS = (47, 1047, 1049)
_GRAPHEMES = 2027

_CAPABILITIES = {
    "TN": "xterm-256color",
    "Co": "256",
    "colors": "256",
    "Tc": "",
    "Su": "",
    "RGB": "8",
    "setrgbf": "\x1b[38:2:%p1%d:%p2%d:%p3%dm",
    "setrgbb": "\x1b[48:2:%p1%d:%p2%d:%p3%dm",
    "Ms": "\x1b]52;%p1%s;%p2%s\x07",
    "Smulx": "\x1b[4:%p1%dm",
    "Setulc": "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%d%;m",
}
_CAPABILITIES_IN_HEX = {
    name.encode().hex().upper(): value.encode().hex().upper()
    for name, value in _CAPABILITIES.items()
}
_PALETTE = {
    str(index): (red, green, blue)
    for index, (red, green, blue) in enumerate(map(bytes.fromhex, FG_BG_256))
}


class Device(Screen):
    def __init__(self, cols: int, rows: int, history: History) -> None:
        self.host = Host()
        self.replies = bytearray()
        self.notices: deque[Notice] = deque(maxlen=MAX_NOTICES)
        super().__init__(cols, rows, history)
        self.reset()

    def reset(self) -> None:
        title = getattr(self, "title", "")
        super().reset()
        self.title = title
        self.mode.add(ALTERNATE_SCROLL)
        self.mouse_tracking = self.mouse_encoding = self.modify_other_keys = self.cursor_shape = 0
        self.keyboard_stacks = [[0], [0]]
        self.titles: list[str] = []
        self.progress = ""
        self.status_reports: dict[str, str] = {}

    def soft_reset(self) -> None:
        super().soft_reset()
        self.mode -= {CURSOR_KEYS, KEYPAD}
        self.mode.add(DECTCEM)

    def write_process_input(self, data: str) -> None:
        if len(self.replies) < MAX_REPLIES:
            self.replies += data.encode()

    def _notify(self, notice: Notice) -> None:
        """Only the latest notice of each kind matters, but an agent's signals tell a story."""
        if not isinstance(notice, notices.StatusReport | notices.TitleChanged):
            for earlier in [each for each in self.notices if type(each) is type(notice)]:
                self.notices.remove(earlier)
        self.notices.append(notice)

    def bell(self, *args: Any) -> None:
        self._notify(notices.Bell())

    # Modes

    @property
    def modes(self) -> Modes:
        return Modes(
            application_cursor=CURSOR_KEYS in self.mode,
            application_keypad=KEYPAD in self.mode,
            bracketed_paste=PASTE in self.mode,
            focus_reports=FOCUS in self.mode,
            alternate_scroll=ALTERNATE_SCROLL in self.mode,
            mouse_tracking=self.mouse_tracking,
            mouse_encoding=self.mouse_encoding,
            kitty_flags=self._keyboard[-1],
            modify_other_keys=self.modify_other_keys,
            newline_mode=LNM in self.mode,
        )

    def switch_modes(self, on: bool, *modes: int) -> None:
        (self.set_mode if on else self.reset_mode)(*{IRM, LNM}.intersection(modes))

    def switch_private_modes(self, on: bool, *modes: int) -> None:
        for mode in modes:
            if (flag := private(mode)) in _FLAGS:
                (self.mode.add if on else self.mode.discard)(flag)
                if flag == DECOM:
                    self.cursor_position()
            elif mode in _MOUSE_TRACKING:
                self.mouse_tracking = mode if on else 0
            elif mode in _MOUSE_ENCODINGS and (on or mode == self.mouse_encoding):
                self.mouse_encoding = mode if on else 0
            elif mode in _ALTERNATE_SCREENS or mode == 1048:
                self._switch_screen(on, mode)

    def _switch_screen(self, on: bool, mode: int) -> None:
        with_cursor = mode in (1048, 1049)
        if on and with_cursor:
            self.save_cursor()
        if mode != 1048:
            self.use_alternate(on)
            if not on:
                self.keyboard_stacks[1] = [0]
        if not on and with_cursor:
            self.restore_cursor()

    def set_cursor_shape(self, shape: int = 0) -> None:
        if shape <= 6:
            self.cursor_shape = shape

    # Keyboard protocols

    @property
    def _keyboard(self) -> list[int]:
        return self.keyboard_stacks[self.alternate]

    def push_keyboard(self, flags: int = 0) -> None:
        self._keyboard.append(flags & 31)
        del self._keyboard[:-MAX_KEYBOARD_STACK]

    def pop_keyboard(self, count: int = 0) -> None:
        self._keyboard[:] = self._keyboard[: -(count or 1)] or [0]

    def set_keyboard(self, flags: int = 0, how: int = 0) -> None:
        current = self._keyboard[-1]
        self._keyboard[-1] = {2: current | flags, 3: current & ~flags}.get(how, flags) & 31

    def set_key_modifiers(self, resource: int = 4, level: int = 0) -> None:
        if resource in (0, 4):
            self.modify_other_keys = min(level, 2) if resource else 0

    def disable_key_modifiers(self, resource: int = 0) -> None:
        if resource == 4:
            self.modify_other_keys = 0

    # Queries

    def _reply(self, body: str) -> None:
        self.write_process_input(f"\x1b[{body}")

    def report_keyboard(self) -> None:
        self._reply(f"?{self._keyboard[-1]}u")

    def report_key_modifiers(self, resource: int = 0) -> None:
        if resource == 4:
            self._reply(f">4;{self.modify_other_keys}m")

    def report_device_attributes(self, mode: int = 0, **kwargs: bool) -> None:
        if mode == 0:
            self._reply("?62;22c")

    def report_secondary_attributes(self, mode: int = 0) -> None:
        if mode == 0:
            self._reply(">1;0;0c")

    def report_version(self) -> None:
        self.write_process_input(f"\x1bP>|herdr {__version__}\x1b\\")

    def _position(self) -> str:
        top = self.region[0] if DECOM in self.mode else 0
        return f"{self.cursor.y - top + 1};{min(self.cursor.x + 1, self.columns)}"

    def report_device_status(self, mode: int = 0) -> None:
        if mode == 5:
            self._reply("0n")
        elif mode == 6:
            self._reply(f"{self._position()}R")

    def report_private_status(self, mode: int = 0) -> None:
        if mode == 6:
            self._reply(f"?{self._position()}R")
        elif mode == 996:
            self._reply(f"?997;{1 if self.host.dark else 2}n")

    def set_host(self, host: Host) -> None:
        changed, self.host = host.dark != self.host.dark, host
        if changed and SCHEME_REPORTS in self.mode:
            self.report_private_status(996)

    def report_mode(self, mode: int = 0) -> None:
        state = (1 if mode in self.mode else 2) if mode in (IRM, LNM) else 0
        self._reply(f"{mode};{state}$y")

    def report_private_mode(self, mode: int = 0) -> None:
        if private(mode) in _FLAGS:
            state = 1 if private(mode) in self.mode else 2
        elif mode in _MOUSE_TRACKING + _MOUSE_ENCODINGS:
            state = 1 if mode in (self.mouse_tracking, self.mouse_encoding) else 2
        elif mode in _ALTERNATE_SCREENS:
            state = 1 if self.alternate else 2
        else:
            state = 3 if mode == _GRAPHEMES else 0
        self._reply(f"?{mode};{state}$y")

    def window_operation(self, operation: int = 0, which: int = 0) -> None:
        """Title reports (20, 21) get no answer: a program could type with them."""
        width, height = self.host.cell_size
        if operation == 14:
            self._reply(f"4;{self.lines * height};{self.columns * width}t")
        elif operation == 16:
            self._reply(f"6;{height};{width}t")
        elif operation == 18:
            self._reply(f"8;{self.lines};{self.columns}t")
        elif operation == 22 and which != 1:
            self.titles = [*self.titles[-9:], self.title]
        elif operation == 23 and which != 1 and self.titles:
            self.set_title(self.titles.pop())

    def device_control(self, body: str) -> None:
        if body.startswith("+q"):
            for name in body[2:MAX_FIELD].upper().split(";"):
                value = _CAPABILITIES_IN_HEX.get(name)
                answer = "0+r" if value is None else f"1+r{name}={value}".rstrip("=")
                self.write_process_input(f"\x1bP{answer}\x1b\\")
        elif body.startswith("$q"):
            settings = {
                "m": f"0;{parameters_of(self.pen)}".rstrip(";"),
                "r": f"{self.region[0] + 1};{self.region[1] + 1}",
                " q": str(self.cursor_shape),
            }
            answer = f"1$r{settings[body[2:]]}{body[2:]}" if body[2:] in settings else "0$r"
            self.write_process_input(f"\x1bP{answer}\x1b\\")

    # Operating system commands

    def system_command(self, body: str, terminator: str) -> None:
        code, _, payload = body.partition(";")
        if code == "52":
            self._copy(payload.partition(";")[2])
            return
        payload = shown(payload[: MAX_FIELD + 1]).replace("\n", "")
        if code in ("0", "2"):
            self.set_title(payload[:MAX_TITLE])
        elif len(payload) > MAX_FIELD:
            return
        elif code == "8":
            url = quote(payload.partition(";")[2], safe=punctuation)
            self.pen = with_link(self.pen, url if len(url) <= MAX_FIELD else "")
        elif code == "7":
            self._change_directory(payload)
        elif code == "9" and payload.startswith("4;"):
            self.progress = payload
            self._notify(notices.Progress(payload))
        elif code == "7501" and payload == "?":
            self.write_process_input(f"\x1b]7501;?{terminator}")
        elif code == "7501":
            self._report_status(payload)
        elif code in ("4", "10", "11", "12"):
            for name, colour in self._colours_asked(code, payload.split(";")):
                value = "/".join(f"{part * 257:04x}" for part in colour)
                self.write_process_input(f"\x1b]{name};rgb:{value}{terminator}")

    def set_title(self, param: str) -> None:
        if param != self.title:
            self.title = param
            self._notify(notices.TitleChanged(param))

    def _report_status(self, payload: str) -> None:
        """Records form a tree by id: clearing `a` also clears `a/b`, and clearing "" all."""
        fields = dict(field.partition("=")[::2] for field in payload.split(":"))
        key = fields.get("id", "")
        self.status_reports.pop(key, None)
        if fields.get("state") != "clear":
            self.status_reports[key] = payload
            stale = list(self.status_reports)[:-MAX_STATUS_REPORTS]
        else:
            stale = [each for each in self.status_reports if each.startswith(key and f"{key}/")]
        for each in stale:
            del self.status_reports[each]
        self._notify(notices.StatusReport(payload))

    def _colours_asked(self, code: str, fields: list[str]) -> list[tuple[str, Rgb]]:
        host = self.host
        if code == "4":
            return [
                (f"4;{index}", host.palette.get(int(index), _PALETTE[index]))
                for index, value in zip(fields[::2], fields[1::2], strict=False)
                if value == "?" and index in _PALETTE
            ]
        dynamic = [("10", host.foreground), ("11", host.background), ("12", host.foreground)]
        asked = zip(dynamic[int(code) - 10 :], fields, strict=False)
        return [answer for answer, value in asked if value == "?"]

    def _change_directory(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        machine, slash, path = rest.partition("/")
        ours = os.uname().nodename.lower()
        local = machine.lower() in ("", "localhost", ours, ours.partition(".")[0])
        if scheme == "file":
            path = unquote(path, errors="surrogateescape")
        if scheme in ("file", "kitty-shell-cwd") and local and slash and "\0" not in path:
            self._notify(notices.Directory(slash + path))

    def _copy(self, encoded: str) -> None:
        """A request to read the clipboard ("?") decodes to nothing, and gets no answer."""
        try:
            data = base64.b64decode(encoded.encode() + b"==")
        except binascii.Error:
            return
        if data:
            self._notify(notices.Clipboard(data.decode(errors="replace")))
