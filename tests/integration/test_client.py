"""`herdr.client`, as a program would use it."""

import pytest
import trio

from herdr.client import Client, HerdrError, NotRunning
from herdr.client.snapshot import LIVE_FIELDS, fold
from herdr.client.trio import AsyncClient
from herdr.protocol.methods.panes import PaneList, PaneSplit
from herdr.protocol.methods.workspaces import WorkspaceCreate


def durable(snapshot):
    def without_live(record):
        return {key: value for key, value in record.items() if key not in LIVE_FIELDS}

    return snapshot | {key: list(map(without_live, snapshot[key])) for key in ("panes", "agents")}


def test_a_snapshot_and_its_events_give_the_next_snapshot_across_restarts(session):
    client = Client()
    pane = client.send(WorkspaceCreate(label="api")).root_pane
    start = client.snapshot()
    with client.events("pane.created", after=start["seq"]) as created:
        second = client.send(PaneSplit("right", pane.pane_id)).pane
        session.kill_server()
        client.call(
            "pane.report_agent", pane_id=second.pane_id, source="t", agent="x", state="blocked"
        )
        client.call("pane.move", pane_id=second.pane_id, destination={"type": "new_workspace"})
        session.kill_all()
        session.start()
        third = client.call("tab.create", focus=True)["root_pane"]
        seen = [next(created)["data"]["pane"]["pane_id"] for _ in range(2)]
        assert seen == [second.pane_id, third["pane_id"]]
    client.call("pane.report_agent", pane_id=pane.pane_id, source="t", agent="y", state="working")
    end = client.snapshot()
    events = client.events(after=start["seq"], journal_id=start["journal_id"], follow=False)
    assert durable(fold(start, (e for e in events if e["seq"] <= end["seq"]))) == durable(end)
    assert end["agents"][0]["agent"] == "y"

    with pytest.raises(HerdrError) as refused:
        client.call("pane.get", pane_id="w9:p9")
    assert refused.value.code == "pane_not_found"
    with client.events("tab.moved", patience=0.1) as events:
        session.stop()
        with pytest.raises(NotRunning):
            next(events)


async def test_trio_tasks_share_a_client_through_a_crash(session):
    client = AsyncClient()
    pane = (await client.send(WorkspaceCreate())).root_pane.pane_id
    async with client.events("pane.created") as events:
        with trio.move_on_after(0):
            await anext(events)
        async with trio.open_nursery() as nursery:
            for _ in range(6):
                nursery.start_soon(client.send, PaneSplit("down", pane))
            created = [await anext(events)]
            session.kill_server()
        created += [await anext(events) for _ in range(5)]
    panes = [each.pane_id for each in (await client.send(PaneList())).panes]
    assert sorted(panes) == sorted([pane, *(e["data"]["pane"]["pane_id"] for e in created)])
    async with client.events("pane.created", after=0, follow=False) as replay:
        assert [event async for event in replay][1:] == created
        assert replay.cursor.seq >= created[-1]["seq"]
    assert len((await client.snapshot())["panes"]) == 7
