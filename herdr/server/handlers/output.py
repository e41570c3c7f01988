"""Reading what panes have printed."""

from herdr.actors.screen import Screen
from herdr.model.lookup import find_workspace
from herdr.protocol.methods import output as api
from herdr.protocol.shapes import RegexMatch
from herdr.server.agent_reading import last_lines, read_with_history
from herdr.server.call import Call, handles
from herdr.server.line_watch import watching_lines
from herdr.server.matching import Matcher
from herdr.server.reading import read_info, read_screen, searched_source

MAX_HIT_LENGTH = 1000


@handles(api.PaneRead)
async def read(call: Call, params: api.PaneRead) -> api.ReadResult:
    _, pane = call.running_pane(params.pane_id)
    if params.since is None:
        info = await read_with_history(
            call.runtime, pane, params.source, params.lines, params.format, params.scroll
        )
    else:
        content = _since(pane.screen, params.since, params.lines, params.format == "ansi")
        info = read_info(call.runtime, pane, "recent_unwrapped", params.format, content)
    return api.ReadResult(info)


def _since(screen: Screen, revision: int, limit: int | None, ansi: bool) -> tuple[str, bool]:
    """Whole lines, from the one that the cursor was on."""
    terminal = screen.terminal
    if revision == terminal.revision:
        return "", False
    mark = screen.mark_of(revision)
    lines = terminal.ansi_lines_since(mark) if ansi else terminal.lines_since(mark)
    return last_lines(lines, limit, "recent")


@handles(api.PaneWaitForOutput)
async def wait_for_output(call: Call, params: api.PaneWaitForOutput) -> api.OutputMatchedResult:
    _, pane = call.running_pane(params.pane_id)
    matcher, source = Matcher(params.match), searched_source(params.source)
    with watching_lines(pane) as watch:
        window = read_screen(call.runtime, pane, source, params.lines)
        line = await matcher.first(window.text.splitlines())
        with call.waiting(params.timeout_ms, "a line that matches"):
            while line is None:
                printed = await watch.next_lines()
                window = read_screen(call.runtime, pane, source, params.lines)
                line = await matcher.first([*window.text.splitlines(), *printed])
    return api.OutputMatchedResult(window.pane_id, window.revision, line, window)


@handles(api.PaneSearch)
async def search(call: Call, params: api.PaneSearch) -> api.SearchResult:
    matcher, written = Matcher(RegexMatch(params.regex)), params.workspace_id
    workspace = None if written is None else find_workspace(call.state, written)
    hits, truncated = [], False
    with call.waiting():
        for pane in call.state.panes_in(workspace):
            if actor := call.runtime.panes.get(pane.terminal):
                actor.output.attend()
                found = await matcher.newest(actor.screen.terminal.ansi_since(), params.limit + 1)
                truncated |= len(found) > params.limit
                hits += [
                    api.SearchHit(pane.id, number, line[:MAX_HIT_LENGTH])
                    for number, line in reversed(found[: params.limit])
                ]
    return api.SearchResult(hits, truncated)
