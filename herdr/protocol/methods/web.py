"""Looking at a pane and answering it from afar, and the WebSocket's own methods."""

from typing import Annotated

from herdr.protocol.fields import Count, PaneId, TimeoutMs, about
from herdr.protocol.methods.input import Keys
from herdr.protocol.registry import Ok, Params, Result, Shape, method
from herdr.terminal.style import Colour


class Look(Shape, frozen=True):
    """A colour is an index into the palette, or red, green and blue."""

    foreground: Colour = None
    background: Colour = None
    attributes: list[str] = []
    link: str = ""


class ScreenRow(Shape, frozen=True):
    """Each run is an index into `looks`, its text, and the columns that it takes.

    `runs` is null for a row whose `digest` the caller said it knows.
    """

    digest: int
    runs: list[tuple[int, str, int]] | None


class Screen(Result, frozen=True, tag="pane_screen"):
    """Rows are numbered from the first ever printed: `top` is the first here, `oldest` the first
    still kept. `seen` is for `pane.answer`."""

    version: str
    seen: str
    cols: int
    top: int
    oldest: int
    rows: list[ScreenRow]
    looks: list[Look]
    cursor: tuple[int, int] | None


@method("pane.screen", "read")
class PaneScreen(Params[Screen], frozen=True):
    """Get a pane's screen as styled rows, without scrolling or resizing it."""

    pane_id: PaneId
    after: Annotated[str | None, about("Wait until the screen's version is another")] = None
    timeout_ms: TimeoutMs = None
    top: Annotated[Count | None, about("Give a screenful of history, from this row")] = None
    known: Annotated[list[int], about("Digests of rows that need not be sent")] = []


@method("pane.answer", "act")
class PaneAnswer(Params[Ok], frozen=True):
    """Paste text and press keys, unless the pane's agent has moved on from what was seen."""

    pane_id: PaneId
    seen: Annotated[str, about("From the pane.screen result that the answer is to")]
    text: Annotated[str, about("The text to paste")] = ""
    keys: Keys = []


class WebInfoResult(Result, frozen=True, tag="web_info"):
    """`now` is the server's clock, in Unix milliseconds."""

    read_only: bool
    hostname: str
    session: str | None
    now: int


@method("web.info", "read")
class WebInfo(Params[WebInfoResult], frozen=True):
    """Over WebSocket only: learn what this connection may do."""


@method("web.cancel", "act")
class WebCancel(Params[Ok], frozen=True):
    """Over WebSocket only: end a subscription or a wait, which then fails with `cancelled`."""

    id: Annotated[str, about("The id of the request to end")]
