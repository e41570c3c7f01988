"""Looking at a pane, and answering what was seen there."""

from weakref import WeakKeyDictionary

import trio

from herdr.actors.flag import Flag, listening
from herdr.actors.pane import PaneActor
from herdr.model import Refused
from herdr.protocol.methods import web as api
from herdr.protocol.registry import Ok, Params, Result
from herdr.server.call import Call, handles
from herdr.server.handlers.input import keystrokes
from herdr.terminal.keys import encode_paste, parse_key
from herdr.terminal.modes import Modes
from herdr.views.screen import PaneScreen, only_moves

# A dialog stays on the screen for a moment after its answer. A second answer to it, from a
# double tap or another phone, would land on whatever comes next.
_ANSWERED_SECONDS = 1
_answered: WeakKeyDictionary[PaneActor, tuple[str, float]] = WeakKeyDictionary()


def _look(call: Call, pane_id: str) -> PaneScreen:
    pane, actor = call.running_pane(pane_id)
    return PaneScreen(pane, actor.screen.terminal)


@handles(api.PaneScreen)
async def screen(call: Call, params: api.PaneScreen) -> api.Screen:
    _, actor = call.running_pane(params.pane_id)
    wake = Flag()
    with (
        call.waiting(params.timeout_ms, "the screen to change"),
        listening(actor.screen.watchers, wake.set),
        listening(call.runtime.change_listeners, lambda _: wake.set()),
    ):
        while (now := _look(call, params.pane_id)).version == params.after or now.terminal.torn:
            await wake.wait()
    return now.describe(params.top, set(params.known))


@handles(api.PaneAnswer)
async def answer(call: Call, params: api.PaneAnswer) -> Ok:
    _, actor = call.running_pane(params.pane_id, "pane_send_failed")
    encode_keys = keystrokes(params.keys)
    keys = list(map(parse_key, params.keys))

    def check_and_encode(modes: Modes) -> bytes:
        """Runs just before the write, with no output read in between."""
        now = _look(call, params.pane_id)
        if not now.still_holds(params.seen, params.text, keys):
            raise Refused("stale_answer", "the pane has changed since it was seen; look again")
        seen, until = _answered.get(actor, ("", 0))
        if seen == params.seen and trio.current_time() < until:
            raise Refused("stale_answer", "that dialog has just been answered")
        if now.pane.agent.state == "blocked" and (params.text or not only_moves(keys)):
            _answered[actor] = params.seen, trio.current_time() + _ANSWERED_SECONDS
        return (encode_paste(params.text, modes) if params.text else b"") + encode_keys(modes)

    await actor.send(check_and_encode)
    return Ok()


@handles(api.WebInfo, api.WebCancel)
async def not_here(call: Call, params: Params[Result]) -> Ok:
    raise Refused("connection_local_only", "`herdr web` answers this, over WebSocket")
