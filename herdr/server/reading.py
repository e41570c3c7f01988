"""A pane's text, in the shape of the API."""

from herdr.actors.pane import PaneActor
from herdr.actors.runtime import Runtime
from herdr.model import Refused
from herdr.protocol.fields import ReadFormat, ReadSource
from herdr.protocol.shapes import ReadInfo


def read_info(
    runtime: Runtime,
    actor: PaneActor,
    source: ReadSource,
    format: ReadFormat,
    content: tuple[str, bool],
) -> ReadInfo:
    """`content` is the text, and whether older rows were left out. The pane may have moved."""
    pane = runtime.store.committed.terminal_pane(actor.terminal_id)
    if pane is None:
        raise Refused("pane_not_found", "the pane has closed")
    (text, truncated), revision = content, actor.screen.hand_out_revision()
    return ReadInfo(pane.id, pane.workspace, pane.tab, source, format, text, revision, truncated)


def read_screen(
    runtime: Runtime,
    actor: PaneActor,
    source: ReadSource,
    lines: int | None,
    format: ReadFormat = "text",
) -> ReadInfo:
    screen = actor.screen
    content = screen.terminal.read(source, lines, format == "ansi", screen.offset)
    return read_info(runtime, actor, source, format, content)


def searched_source(source: ReadSource) -> ReadSource:
    """A match must not depend on where a line wraps."""
    return "recent_unwrapped" if source == "recent" else source
