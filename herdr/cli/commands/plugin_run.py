"""Running a plugin's actions and panes. Scripts call these often, so they import little."""

lazy from typing import Annotated, Literal

from herdr.cli.errors import Usage
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call


@command(
    "plugin action invoke", "action_id", method="plugin.action.invoke", request_id="cli:plugin"
)
def invoke(call: Call) -> None:
    """Start an action. Its outcome goes to `herdr plugin log`."""
    call.send(context={"invocation_source": "cli"})


@command(
    "plugin pane open",
    method="plugin.pane.open",
    omit="placement",
    defaults={"focus": True},
    request_id="cli:plugin",
)
def open_pane(
    call: Call,
    placement: Annotated[
        Literal["overlay", "popup", "split", "tab", "zoomed", "fullscreen"] | None,
        "Where; by default as the manifest says. fullscreen is zoomed",
    ] = None,
    width: Annotated[str | None, "A popup's width: cells, or a share such as 80%"] = None,
    height: Annotated[str | None, "A popup's height: cells, or a share such as 80%"] = None,
) -> None:
    """Open one of a plugin's panes."""
    if placement is not None:
        call.params["placement"] = "zoomed" if placement == "fullscreen" else placement
    for field, size in (("width", width), ("height", height)):
        if size is None:
            continue
        number, is_share = size.removesuffix("%"), size.endswith("%")
        allowed = range(1, 101) if is_share else range(65536)
        if not (number.isascii() and number.isdigit() and int(number[:9]) in allowed):
            raise Usage(f"--{field} takes a number of cells, or a share from 1% to 100%")
        call.params[field] = f"{int(number)}%" if is_share else int(number)
    call.send()
