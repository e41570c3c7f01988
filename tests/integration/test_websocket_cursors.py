"""A long stream of events over WebSocket, across a crash of the server."""

import contextlib

import psutil
import trio

from tests.integration.web import Web, connect


async def test_ten_thousand_renames_reach_every_kind_of_reader_once_and_in_order(session):
    workspace = session.pane(session.new_pane())["workspace_id"]
    labels = [f"{number:01000}" for number in range(10_000)]
    subscriptions = [{"type": "workspace.renamed"}]

    async def read(socket, count):
        return [await socket.read() for _ in range(count)]

    def rename(some):
        for at in range(0, len(some), 50):
            changes = [{"workspace_id": workspace, "label": label} for label in some[at : at + 50]]
            for connection in [session.connect().send("workspace.rename", c) for c in changes]:
                with connection:
                    assert b'"result"' in connection.file.readline()

    with Web(session.env) as web:
        async with contextlib.AsyncExitStack() as stack:
            live, paused = [
                await stack.enter_async_context(connect(web, web.token)) for _ in range(2)
            ]
            for socket in (live, paused):
                start = await socket.call("events.subscribe", subscriptions=subscriptions)
            memory = psutil.Process(web.process.pid).memory_info
            before, heard = memory().rss, []

            async def listen():
                heard.extend(await read(live, len(labels)))

            async with trio.open_nursery() as nursery:
                nursery.start_soon(listen)
                await trio.to_thread.run_sync(rename, labels[:5000])
                async with connect(web, web.token) as early:
                    await early.call(
                        "events.subscribe", subscriptions=subscriptions, after=start["seq"]
                    )
                    resumed = await read(early, 3000)
                session.kill_server()
                await trio.to_thread.run_sync(rename, labels[5000:])
            assert memory().rss - before < 8_000_000  # the paused reader is owed 10 MB
            async with connect(web, web.token) as late:
                await late.call(
                    "events.subscribe", subscriptions=subscriptions, after=resumed[-1]["seq"]
                )
                resumed += await read(late, 7000)
            assert heard == resumed == await read(paused, len(labels))
    assert sorted(event["data"]["label"] for event in heard) == labels
    numbers = [event["seq"] for event in heard]
    assert numbers == sorted(set(numbers))
