"""What a program tells the world beyond its screen, and what it may learn of the host."""

from msgspec import Struct

Rgb = tuple[int, int, int]


class Bell(Struct, frozen=True):
    pass


class Clipboard(Struct, frozen=True):
    text: str


class Directory(Struct, frozen=True):
    path: str


class TitleChanged(Struct, frozen=True):
    title: str


class StatusReport(Struct, frozen=True):
    """The payload of OSC 7501, such as `state=working:app=codex`."""

    payload: str


class Progress(Struct, frozen=True):
    """The payload of OSC 9, such as `4;1;50`."""

    payload: str


Notice = Bell | Clipboard | Directory | TitleChanged | StatusReport | Progress


class Host(Struct, frozen=True):
    """The terminal that the user looks at. The defaults answer queries while there is none."""

    foreground: Rgb = (229, 229, 229)
    background: Rgb = (0, 0, 0)
    palette: dict[int, Rgb] = {}
    cell_size: tuple[int, int] = (8, 16)
    """Width and height in pixels."""
    dark: bool = True
