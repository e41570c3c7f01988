"""Reading a pane whose agent keeps its history to itself, on the alternate screen."""

from herdr.actors.pane import PaneActor
from herdr.actors.runtime import Runtime
from herdr.protocol.fields import ReadFormat, ReadSource
from herdr.protocol.shapes import ReadInfo
from herdr.server.reading import read_info, read_screen
from herdr.terminal.reading import DEFAULT_LINES


def reaches_beyond_screen(
    pane: PaneActor, source: ReadSource, lines: int | None, format: ReadFormat
) -> bool:
    terminal = pane.screen.terminal
    wanted = DEFAULT_LINES if lines is None else lines
    recent = source in ("recent", "recent_unwrapped")
    return recent and format == "text" and terminal.alternate and wanted > terminal.rows


async def read_with_history(
    runtime: Runtime,
    pane: PaneActor,
    source: ReadSource,
    lines: int | None,
    format: ReadFormat,
    may_scroll: bool,
) -> ReadInfo:
    history, wanted = pane.agent.history, DEFAULT_LINES if lines is None else lines
    beyond = may_scroll and reaches_beyond_screen(pane, source, lines, format)
    if beyond:
        await pane.agent.oriented.wait()
    if beyond and pane.agent.sight and history.can_scroll():
        rows = await history.scroll_up(lambda rows: len(rows) > wanted)
    elif format == "text" and history.unscrolled is not None:
        rows = history.unscrolled
    else:
        return read_screen(runtime, pane, source, lines, format)
    return read_info(runtime, pane, source, format, last_lines(rows, wanted, source))


def last_lines(rows: list[str], limit: int | None, source: ReadSource) -> tuple[str, bool]:
    """The text, and whether older rows were left out."""
    left_out = 0 if limit is None else max(0, len(rows) - limit)
    text = "".join(f"{row}\n" for row in rows[left_out:])
    return text.removesuffix("\n") if source == "recent_unwrapped" else text, left_out > 0
