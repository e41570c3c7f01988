"""Following what happens."""

from collections.abc import Iterable

import trio

from herdr.actors.flag import Flag, listening
from herdr.model import Change, Refused
from herdr.model.lookup import find_pane, pane_or_none
from herdr.protocol import pushed, wire
from herdr.protocol.methods import events as api
from herdr.server.call import Call, handles
from herdr.server.live_lines import LiveLines
from herdr.server.subscriptions import LIVE_ONLY, STATUS, Interests
from herdr.views.announce.agents import current_status


async def _push(call: Call, lines: Iterable[pushed.Line]) -> None:
    if data := b"".join(map(wire.encode_line, lines)):
        await call.caller.send(data)


def _already_true(call: Call, params: api.EventsSubscribe) -> list[pushed.Line]:
    """A filter on one pane's status fires at the start if it holds. A replay has the real event."""
    return [
        pushed.line(current_status(call.state, pane).dotted())
        for entry in params.subscriptions
        if entry.type == STATUS and entry.pane_id is not None and params.after is None
        if (pane := pane_or_none(call.state, entry.pane_id))
        if pane.agent.status == entry.agent_status
    ]


@handles(api.EventsSubscribe)
async def subscribe(call: Call, params: api.EventsSubscribe) -> api.SubscriptionEnded:
    store, wake = call.runtime.store, Flag()
    newest = store.seq
    after = newest if params.after is None else params.after
    cursor = store.follow(after, params.journal_id)
    interests = Interests(call.state, params.subscriptions, replay=params.after is not None)
    live = LiveLines(call, wake)
    sources = [live.source_for(entry) for entry in params.subscriptions if entry.type in LIVE_ONLY]
    if pushed.PaneUpdated in interests.named:
        sources.append(live.follow_titles)
    first_lines = _already_true(call, params)

    def lines_of(change: Change) -> Iterable[pushed.Line]:
        return interests.lines(change, after, call.describe if change.seq > newest else None)

    async def push_next_batch() -> None:
        await _push(call, (line for change in await cursor.next() for line in lines_of(change)))

    with call.waiting(), listening(call.runtime.change_listeners, lambda _: wake.set()):
        async with trio.open_nursery() as nursery:
            for source in sources if params.follow else []:
                nursery.start_soon(source)
            await call.reply(api.SubscriptionStarted(newest, store.journal_id, store.oldest))
            await _push(call, first_lines)
            while cursor.after < newest:
                await push_next_batch()
            while params.follow:
                while cursor.after < store.seq:
                    await push_next_batch()
                await _push(call, live.take())
                await wake.wait()
    return api.SubscriptionEnded(cursor.after)


@handles(api.EventsWait)
async def wait(call: Call, params: api.EventsWait) -> api.WaitMatched:
    wanted, store = params.match_event, call.runtime.store
    if wanted.event != "pane_agent_status_changed":
        raise Refused(
            "unsupported_event_wait_match",
            "only pane_agent_status_changed can be waited for; use events.subscribe",
        )
    if wanted.pane_id is None or wanted.agent_status is None:
        raise Refused("invalid_request", "the match needs a pane_id and an agent_status")
    pane = find_pane(call.state, wanted.pane_id)
    if pane.agent.status == wanted.agent_status:
        return api.WaitMatched(pushed.line(current_status(call.state, pane)))
    cursor = store.follow(store.seq)
    with call.waiting(params.timeout_ms, f"{pane.id} to be {wanted.agent_status}"):
        while True:
            for change in await cursor.next():
                now = change.after.terminal_pane(pane.terminal)
                if now is None:
                    raise Refused("pane_not_found", f"{pane.id} has closed")
                if now.agent.status == wanted.agent_status:
                    data = current_status(change.after, now)
                    return api.WaitMatched(pushed.line(data, change.last_seq, change.ts))
