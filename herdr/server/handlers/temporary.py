"""Overlays and the popup."""

from herdr.events.temporary import Purpose
from herdr.model import Command, Pane, Refused
from herdr.model.deciding import NewPane
from herdr.model.lookup import find_pane
from herdr.model.opening import SplitPane
from herdr.model.temporary import ClosePopup, OpenForPurpose, OpenPopup
from herdr.protocol.methods import temporary as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.new_panes import plan_pane


def overlay(
    over: Pane, new: NewPane, plugin: str | None = None, entry: str | None = None
) -> Command:
    return OpenForPurpose(SplitPane(over.id, new, "right"), Purpose(plugin, entry, overlay=True))


@handles(api.TerminalOpen)
async def open_terminal(call: Call, params: api.TerminalOpen) -> Ok:
    async def plan() -> Command:
        pane = find_pane(call.state, params.pane_id)
        argv = tuple(params.command)
        new = plan_pane(call.runtime, params.cwd, params.env, pane, label=params.title, argv=argv)
        if params.placement == "popup":
            return OpenPopup(new, params.width, params.height)
        if (params.width, params.height) != (None, None):
            raise Refused("invalid_params", "only a popup has a width and a height")
        return overlay(pane, new)

    await call.change_after(plan)
    return Ok()


@handles(api.PopupClose)
async def close_popup(call: Call, params: api.PopupClose) -> Ok:
    await call.change(ClosePopup())
    return Ok()
