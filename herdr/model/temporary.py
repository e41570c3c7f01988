"""Opening and closing the popup, overlays and the panes of plugins."""

from typing import ClassVar

from msgspec.structs import replace

from herdr.events.tabs import Rect
from herdr.events.temporary import (
    PanePurposeSet,
    Popup,
    PopupClosed,
    PopupOpened,
    PopupSize,
    Purpose,
)
from herdr.model import geometry
from herdr.model.applying import applies
from herdr.model.closing import close_pane
from herdr.model.deciding import Command, Draft, NewPane
from herdr.model.opening import OpenTab, SplitPane
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session

SMALLEST_POPUP = Rect(0, 0, 6, 4)


class OpenPopup(Command, frozen=True):
    spawn_failure: ClassVar[str] = "plugin_pane_open_failed"

    new: NewPane
    width: PopupSize | None = None
    height: PopupSize | None = None

    def decide(self, draft: Draft) -> None:
        if draft.state.focused_workspace is None:
            raise Refused("no_active_workspace", "a popup needs a workspace to appear over")
        if draft.state.popup is not None:
            raise Refused("ui_busy", "another popup is open; `popup.close` closes it")
        draft.emit(PopupOpened(Popup(self.new.terminal, self.new.label, self.width, self.height)))

    def new_panes(self) -> list[NewPane]:
        return [self.new]


class ClosePopup(Command, frozen=True):
    essential: ClassVar[bool] = True

    def decide(self, draft: Draft) -> None:
        if draft.state.popup is None:
            raise Refused("popup_not_open", "no popup is open")
        draft.emit(PopupClosed(draft.state.popup.terminal))


class OpenForPurpose(Command, frozen=True):
    """Open one pane in the ordinary way, and record what it is for."""

    spawn_failure: ClassVar[str] = "plugin_pane_open_failed"

    opening: SplitPane | OpenTab
    purpose: Purpose
    zoom: bool = False

    def decide(self, draft: Draft) -> None:
        before = draft.state
        self.opening.decide(draft)
        [new] = self.new_panes()
        pane = draft.state.panes[draft.state.pane_of_terminal[new.terminal]]
        was_zoomed = pane.tab in before.tabs and before.tabs[pane.tab].zoomed
        draft.emit(PanePurposeSet(pane.id, replace(self.purpose, was_zoomed=was_zoomed)))
        if self.zoom or self.purpose.overlay:
            draft.lay_out(pane.tab, zoomed=True, focused=pane.id)
            draft.focus(pane.id)

    def owner(self, state: Session) -> str:
        return self.opening.owner(state)

    def new_panes(self) -> list[NewPane]:
        return self.opening.new_panes()


class DropTemporary(Command, frozen=True):
    """Close those whose command is no longer `running`: a fresh shell in its place is no use."""

    essential: ClassVar[bool] = True

    running: frozenset[str]

    def decide(self, draft: Draft) -> None:
        if draft.state.popup and draft.state.popup.terminal not in self.running:
            ClosePopup().decide(draft)
        for pane in list(draft.state.panes_in()):
            if pane.purpose.overlay and pane.terminal not in self.running:
                close_pane(draft, pane.id)


def popup_rect(state: Session) -> Rect:
    """Where the popup is, with its border of one cell: centred over the focused tab's panes."""
    assert state.popup is not None
    area = state.tabs[state.focused_tab].stage.area if state.focused_tab else SMALLEST_POPUP
    width = _cells(state.popup.width, area.width, SMALLEST_POPUP.width)
    height = _cells(state.popup.height, area.height, SMALLEST_POPUP.height)
    x, y = max(0, area.width - width) // 2, max(0, area.height - height) // 2
    return Rect(area.x + x, area.y + y, width, height)


def terminal_size(state: Session, pane: Pane | None) -> tuple[int, int]:
    """The columns and rows of a pane's terminal; with no pane, of the popup's."""
    if pane is not None:
        return geometry.terminal_sizes(state.tabs[pane.tab])[pane.id]
    outer = popup_rect(state)
    return outer.width - 2, outer.height - 2


def _cells(size: PopupSize | None, available: int, least: int) -> int:
    wanted = size if isinstance(size, int) else available * int((size or "50%")[:-1]) // 100
    return max(least, min(wanted, available))


@applies(PopupOpened)
def _popup_opened(state: Session, event: PopupOpened) -> Session:
    return replace(state, popup=event.popup)


@applies(PopupClosed)
def _popup_closed(state: Session, event: PopupClosed) -> Session:
    return replace(state, popup=None)


@applies(PanePurposeSet)
def _purpose_set(state: Session, event: PanePurposeSet) -> Session:
    return state.with_pane(event.pane, purpose=event.purpose)
