"""What happens to panes."""

from typing import Literal

from herdr.events.base import Event, stored

RightClick = Literal["herdr", "pane"]


class PaneEvent(Event, frozen=True):
    pane: str


@stored("pane.opened")
class PaneOpened(PaneEvent, frozen=True):
    terminal: str
    tab: str
    cwd: str
    label: str | None
    right_click: RightClick


@stored("pane.restored")
class PaneRestored(PaneEvent, frozen=True):
    """Its process was gone when the server started. It has a new one, or `error` says why not."""

    error: str | None


@stored("pane.renamed")
class PaneRenamed(PaneEvent, frozen=True):
    label: str | None


@stored("pane.directory_changed")
class PaneDirectoryChanged(PaneEvent, frozen=True):
    cwd: str


@stored("pane.input_changed")
class PaneInputChanged(PaneEvent, frozen=True):
    right_click: RightClick


@stored("pane.moved")
class PaneMoved(PaneEvent, frozen=True):
    """`pane` is its id from now on."""

    tab: str
    previous_pane: str


@stored("pane.focused")
class PaneFocused(PaneEvent, frozen=True):
    pass


@stored("pane.exited")
class PaneExited(PaneEvent, frozen=True):
    exit_code: int | None
    signal: int | None


@stored("pane.closed")
class PaneClosed(PaneEvent, frozen=True):
    pass
