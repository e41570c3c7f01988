"""The original Herdr's `session.json`, in every version up to the third."""

import json
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from herdr.events.agents import Conversation
from herdr.events.tabs import SplitDirection

VERSION = 3

Number = Annotated[int, Meta(ge=0, lt=2**32)]


class SavedPane(Struct, frozen=True):
    cwd: str | None = None
    label: str | None = None
    agent_name: str | None = None
    agent_session: Conversation | None = None


class SavedSplit(Struct, frozen=True):
    direction: Literal["Horizontal", "Vertical"]
    ratio: float
    first: SavedNode
    second: SavedNode

    @property
    def side(self) -> SplitDirection:
        return "right" if self.direction == "Horizontal" else "down"


class SavedNode(Struct, frozen=True):
    """A pane's key, or a split."""

    pane: int | None = field(default=None, name="Pane")
    split: SavedSplit | None = field(default=None, name="Split")

    def pane_keys(self) -> list[int | None]:
        return (
            self.split.first.pane_keys() + self.split.second.pane_keys()
            if self.split
            else [self.pane]
        )

    def is_deeper_than(self, splits: int) -> bool:
        halves = (self.split.first, self.split.second) if self.split else ()
        return splits < 0 or any(half.is_deeper_than(splits - 1) for half in halves)


class SavedTab(Struct, frozen=True):
    custom_name: str | None = None
    layout: SavedNode | None = None
    panes: dict[str, SavedPane] = {}
    zoomed: bool = False
    focused: int | None = None
    root_pane: int | None = None


class SavedWorktree(Struct, frozen=True):
    """The fields of a `Worktree`, in its order, under Herdr's names."""

    key: str
    label: str
    repo_root: str
    checkout_path: str
    is_linked_worktree: bool


class SavedWorkspace(SavedTab, frozen=True):
    """In the oldest files, a workspace is its only tab."""

    id: str | None = None
    identity_cwd: str | None = None
    tabs: list[SavedTab] = []
    active_tab: int = 0
    public_pane_numbers: dict[str, Number] = {}
    next_public_pane_number: Number = 1
    public_tab_numbers: list[Number] = []
    next_public_tab_number: Number = 1
    worktree_space: SavedWorktree | None = None

    @property
    def all_tabs(self) -> list[SavedTab]:
        only = SavedTab(None, self.layout, self.panes, self.zoomed, self.focused, self.root_pane)
        return self.tabs or [only]


class SavedSession(Struct, frozen=True):
    workspaces: list[SavedWorkspace]
    active: int | None = None
    sidebar_width: Number | None = None
    sidebar_section_split: float | None = None
    collapsed_space_keys: tuple[str, ...] = ()


class _Versioned(Struct, frozen=True):
    version: int = 0


def parse(data: bytes) -> SavedSession:
    """Raises ValueError, which says what is wrong and where."""
    try:
        document = json.loads(data)
        if (version := msgspec.convert(document, _Versioned).version) > VERSION:
            raise ValueError(f"it has version {version}, and this herdr reads up to {VERSION}")
        return msgspec.convert(document, SavedSession)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
