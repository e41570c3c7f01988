"""Terminals that last as long as one command."""

from typing import Annotated, Literal

from msgspec import Meta

from herdr.events.temporary import PopupSize
from herdr.protocol.fields import Env, NewLabel, PaneOrFocused, about
from herdr.protocol.registry import Ok, Params, method

Width = Annotated[PopupSize | None, about("A popup's width: cells, or a share such as 80%")]
Height = Annotated[PopupSize | None, about("A popup's height: cells, or a share such as 80%")]


@method("terminal.open", "change")
class TerminalOpen(Params[Ok], frozen=True):
    """Run a command in a zoomed overlay or in a popup, which closes when it ends."""

    command: Annotated[list[str], Meta(min_length=1), about("The program and its arguments")]
    placement: Annotated[Literal["overlay", "popup"], about("Where it appears")] = "overlay"
    title: NewLabel = None
    cwd: Annotated[str | None, about("Directory to start in; by default the pane's")] = None
    env: Env = {}
    width: Width = None
    height: Height = None
    pane_id: PaneOrFocused = None


@method("popup.close", "change")
class PopupClose(Params[Ok], frozen=True):
    """Close the popup and end its process."""
