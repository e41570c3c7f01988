"""Finding a place for running processes whose panes the journal has lost."""

from typing import ClassVar

from herdr.events import ids
from herdr.events.tabs import Stage
from herdr.events.workspaces import WorkspaceOpened
from herdr.model.deciding import Command, Draft, NewPane
from herdr.model.opening import open_tab

# Far from any id in use, so that the HERDR_WORKSPACE_ID of a rescued process names no other.
_FIRST_WORKSPACE = ids.counter_of("wZZZ")


class RescuePanes(Command, frozen=True):
    """Each gets a tab of a new workspace. Their processes are running already."""

    essential: ClassVar[bool] = True

    panes: list[NewPane]
    stage: Stage

    def decide(self, draft: Draft) -> None:
        workspace = ids.workspace_id(max(_FIRST_WORKSPACE, draft.state.next_workspace))
        draft.emit(WorkspaceOpened(workspace, "rescued", "rescued", None))
        for pane in self.panes:
            open_tab(draft, workspace, None, pane, self.stage)
