"""Herdr's own refusals, for its methods that name things which do not exist here."""

from typing import Any, NoReturn

from herdr.model import Refused
from herdr.model.lookup import find_pane
from herdr.protocol.methods import unsupported as api
from herdr.protocol.registry import Ok, Params
from herdr.server.call import Call, handles

NO_IMAGES = ("cell_size_unavailable", "inline images are not supported")
REFUSALS: dict[type[Params[Any]], tuple[str, str]] = {
    api.PaneGraphicsInfo: NO_IMAGES,
    api.PaneGraphicsSet: NO_IMAGES,
    api.PaneGraphicsStream: NO_IMAGES,
    api.ClientShellSurfaceSet: ("connection_local_only", "this is for Herdr's own UI"),
    api.ProductAnnouncementDismiss: ("stale_announcement", "there is no announcement"),
    api.ReleaseNotesDismiss: ("stale_release_notes", "there are no release notes"),
    api.ServerSshAgentRegister: ("ssh_agent_unavailable", "SSH agents are not relayed"),
}


@handles(*REFUSALS)
async def refuse(call: Call, params: Params[Any]) -> NoReturn:
    raise Refused(*REFUSALS[type(params)])


@handles(api.PaneGraphicsClear)
async def clear_graphics(call: Call, params: api.PaneGraphicsClear) -> Ok:
    find_pane(call.state, params.pane_id)
    return Ok()
