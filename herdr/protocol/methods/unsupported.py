"""Methods of Herdr's that name things which do not exist here. Each gives Herdr's own refusal."""

from herdr.protocol.fields import PaneId
from herdr.protocol.registry import Ok, Params, method


@method("pane.graphics.info", "read")
class PaneGraphicsInfo(Params[Ok], frozen=True):
    """Inline images are not supported: answers cell_size_unavailable."""

    pane_id: PaneId


@method("pane.graphics.set", "act")
class PaneGraphicsSet(Params[Ok], frozen=True):
    """Inline images are not supported: answers cell_size_unavailable."""

    pane_id: PaneId


@method("pane.graphics.stream", "act")
class PaneGraphicsStream(Params[Ok], frozen=True):
    """Inline images are not supported: answers cell_size_unavailable."""

    pane_id: PaneId


@method("pane.graphics.clear", "act")
class PaneGraphicsClear(Params[Ok], frozen=True):
    """Succeeds, since a pane never has an image."""

    pane_id: PaneId


@method("client_shell.surface.set", "act")
class ClientShellSurfaceSet(Params[Ok], frozen=True):
    """For Herdr's own UI: answers connection_local_only."""

    active: bool


@method("product_announcement.dismiss", "act")
class ProductAnnouncementDismiss(Params[Ok], frozen=True):
    """There are no announcements: answers stale_announcement."""

    id: str
    version: str


@method("release_notes.dismiss", "act")
class ReleaseNotesDismiss(Params[Ok], frozen=True):
    """There are no release notes to dismiss: answers stale_release_notes."""

    version: str


@method("server.ssh_agent.register", "act")
class ServerSshAgentRegister(Params[Ok], frozen=True):
    """SSH agents are not relayed: answers ssh_agent_unavailable."""

    socket_path: str
