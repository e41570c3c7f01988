"""What the interface needs done on the server's machine."""

import hashlib
from typing import Annotated

import msgspec

from herdr.protocol.fields import PaneId, PaneOrFocused, about
from herdr.protocol.methods.scrollback import PaneSelectionRead, Point, Span
from herdr.protocol.methods.server import ConfigReload
from herdr.protocol.registry import Ok, Params, Result, method

CommandId = Annotated[str, about("Names an entry of the server's config.toml")]


def command_id(entry: msgspec.Struct) -> str:
    """From the entry's content, so that a reload can never make it name another command."""
    return hashlib.sha256(msgspec.json.encode(entry)).hexdigest()[:16]


@method("command.invoke", "act")
class CommandInvoke(Params[Ok], frozen=True):
    """Run a [[keys.command]], as its key does."""

    command_id: CommandId
    workspace_id: str | None = None
    tab_id: str | None = None
    pane_id: PaneOrFocused = None
    selection: PaneSelectionRead | None = None


class StatusOutput(Result, frozen=True, tag="status_output"):
    text: str


@method("command.status", "act")
class CommandStatus(Params[StatusOutput], frozen=True):
    """The last line from a command of ui.tab_bar_right. It runs at most once in its interval."""

    command_id: CommandId


@method("config.set", "act")
class ConfigSet(Params[ConfigReload], frozen=True):
    """Change keys of config.toml, keeping its comments, and reload it."""

    changes: Annotated[dict[str, str | bool], about("By dotted key, such as theme.name")]


@method("pane.edit_scrollback", "act")
class PaneEditScrollback(Params[Ok], frozen=True):
    """Open the focused pane's history in $EDITOR."""

    pane_id: PaneId


class TokenResult(Result, frozen=True, tag="pane_token"):
    span: Span | None = None


@method("pane.token.resolve", "read")
class PaneTokenResolve(Params[TokenResult], frozen=True):
    """Find the word, path or URL that a double click on a cell selects."""

    pane_id: PaneId
    point: Point
