"""Getting the attention of whoever is attached."""

from typing import Annotated, Literal

from herdr.protocol.command_line import command
from herdr.protocol.fields import about
from herdr.protocol.registry import Params, Result, method

Corner = Literal["top-left", "top-right", "bottom-left", "bottom-right"]
Sound = Literal["none", "done", "request"]
NotificationOutcome = Literal["shown", "disabled", "rate_limited", "no_foreground_client", "busy"]


class NotificationResult(Result, frozen=True, tag="notification_show"):
    shown: bool
    reason: NotificationOutcome


@command("notification show", "title", literal="title")
@method("notification.show", "act")
class NotificationShow(Params[NotificationResult], frozen=True):
    """Show a notification, in the way that ui.toast.delivery chooses."""

    title: Annotated[str, about("The first line, cut to 80 characters")]
    body: Annotated[str | None, about("The rest, cut to 240 characters")] = None
    position: Annotated[Corner | None, about("Where a toast goes")] = None
    sound: Annotated[Sound, about("The sound to play")] = "none"


class WindowTitleResult(Result, frozen=True, tag="client_window_title"):
    changed: bool
    reason: Literal["set", "cleared", "no_foreground_client"]


@command("terminal title set", "title", literal="title")
@method("client.window_title.set", "act")
class WindowTitleSet(Params[WindowTitleResult], frozen=True):
    """Set the outer terminal's title, in place of ui.window_title."""

    title: Annotated[str, about("The title, cut to 200 characters")]


@command("terminal title clear")
@method("client.window_title.clear", "act")
class WindowTitleClear(Params[WindowTitleResult], frozen=True):
    """Go back to ui.window_title."""
