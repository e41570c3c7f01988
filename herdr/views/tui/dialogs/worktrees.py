"""Making, opening and deleting Git worktrees."""

from functools import partial

import urwid

from herdr.model import Refused
from herdr.model.worktrees import slug
from herdr.protocol.methods.worktrees import (
    WorktreeCreate,
    WorktreeList,
    WorktreeListResult,
    WorktreeOpen,
    WorktreeRemove,
)
from herdr.views.tui import ink, roster
from herdr.views.tui.dialogs.base import text
from herdr.views.tui.dialogs.picker import Choice, Picker, matches
from herdr.views.tui.dialogs.prompts import ConfirmDialog, LineForm
from herdr.views.tui.ui import Stale, Toast, Ui
from herdr.views.tui.viewpoint import Place


class _CreateDialog(LineForm):
    """Stays open until Git is done, so that a refused name can be corrected."""

    width = 68

    def __init__(self, ui: Ui, source: str, listing: WorktreeListResult) -> None:
        self._note = urwid.WidgetPlaceholder[urwid.Widget](urwid.Divider())
        below = [urwid.Divider(), self._note]
        super().__init__(ui, "new worktree: branch", listing.suggested_branch, "create", below)
        self._source = source
        self._directory = listing.directory
        self._busy = False
        self._preview()
        urwid.connect_signal(self.edit, "postchange", self._preview)

    def accept(self) -> None:
        if not self._busy and (branch := self.edit.edit_text.strip()):
            self._busy = True
            self._say(text((ink.SOFT, "creating…")))
            params = WorktreeCreate(cwd=self._source, branch=branch, focus=True)
            self.ui.request(params, lambda _: self.close(), self._refused)

    def _refused(self, refusal: Refused) -> None:
        self._busy = False
        self._say(text((ink.ERROR, refusal.message)))
        if self.ui.dialog is not self:
            self.ui.complain(refusal)

    def _preview(self, *_signal: object) -> None:
        folder = text((ink.FAINT, f"{self._directory}/"))
        self._say(folder, text((ink.FAINT, "└─ "), (ink.SOFT, slug(self.edit.edit_text))))

    def _say(self, *paragraphs: urwid.Text) -> None:
        self._note.original_widget = urwid.Pile(paragraphs)
        self.ui.refresh(Stale.FLOATS)


class _OpenDialog(Picker):
    height = 16
    nothing = "no worktree to open"

    def __init__(self, ui: Ui, source: str, listing: WorktreeListResult) -> None:
        super().__init__(ui, "open worktree")
        self._source = source
        self._worktrees = [
            each for each in listing.worktrees if not each.is_bare and not each.is_prunable
        ]

    def choices(self) -> list[Choice]:
        return [
            Choice(
                [
                    (None, f" {each.branch or 'detached'}"),
                    (ink.FAINT, f"  {roster.short_path(each.path)}"),
                ],
                [(ink.Ink("green"), " open " if each.open_workspace_id else "")],
                each.path,
                partial(
                    self.ui.request, WorktreeOpen(cwd=self._source, path=each.path, focus=True)
                ),
            )
            for each in self._worktrees
            if matches(self.query, each.branch or "", each.path)
        ]


def _with_listing(dialog: type[_CreateDialog | _OpenDialog], ui: Ui, here: Place) -> None:
    def listed(listing: WorktreeListResult) -> None:
        ui.show(dialog(ui, listing.source.repo_root, listing))

    ui.request(WorktreeList(here.workspace.id), listed)


create = partial(_with_listing, _CreateDialog)
choose = partial(_with_listing, _OpenDialog)


def remove(ui: Ui, here: Place) -> None:
    worktree = here.workspace.worktree
    if not (worktree and worktree.is_linked_worktree):
        ui.announce(Toast("info", "this workspace is not a worktree's checkout"))
        return

    def ask(title: str, detail: str, verb: str, force: bool) -> None:
        delete = partial(
            ui.request, WorktreeRemove(here.workspace.id, force=force), otherwise=refused
        )
        ui.show(ConfirmDialog(ui, title, worktree.checkout_path, detail, verb, delete))

    def refused(refusal: Refused) -> None:
        if refusal.code == "dirty_worktree_requires_force":
            ask(
                "delete uncommitted work?",
                "Its changes would be lost for good.",
                "delete anyway",
                True,
            )
        else:
            ui.complain(refusal)

    agents = [pane.agent for pane in ui.state.panes_in(here.workspace) if pane.agent.present]
    effect = "Its workspace closes"
    if busy := sum(agent.status in ("working", "blocked") for agent in agents):
        effect = f"This ends {busy} agent{'s' * (busy != 1)} in mid-turn"
    ask("delete worktree checkout?", f"{effect}. The branch stays.", "delete", False)
