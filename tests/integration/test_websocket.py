"""The API over WebSocket, and who is let in."""

import contextlib
import http.client
import json
import ssl
import subprocess

import pytest
import trio
from trio_websocket import ConnectionRejected

from herdr.protocol import wire
from herdr.protocol.catalogue import METHODS
from herdr.views.web import gateway
from herdr.views.web.access import READ_ONLY_METHODS, for_reading
from herdr.views.web.relay import MAX_REQUESTS_AT_ONCE
from tests.integration.web import Web, connect
from tests.programs import need


@pytest.fixture(scope="module")
def web(shared_session):
    with Web(shared_session.env, "--allow-host", "desk.example") as web:
        yield web


async def rejection(web, token, **headers):
    with pytest.raises(ConnectionRejected) as rejected:
        async with connect(web, token, **headers):
            pass
    return rejected.value.status_code


def fetch(web, path, method="GET", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", web.port)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response


def test_it_prints_a_link_and_a_qr_code_and_keeps_the_tokens_private(web, shared_session):
    assert web.link == f"http://127.0.0.1:{web.port}/#token={web.token}"
    assert len(web.token) >= 32 and web.token != web.read_only_token
    assert sum("█" in line for line in web.printed) > 15
    assert (shared_session.directory / "web-tokens").stat().st_mode & 0o777 == 0o600


def test_the_page_is_served_under_a_strict_policy_to_known_hosts_only(web):
    page = fetch(web, "/")
    assert (page.status, page.getheader("Referrer-Policy")) == (200, "no-referrer")
    assert page.getheader("Content-Security-Policy").startswith(
        "default-src 'none'; script-src 'self';"
    )
    hosts = [
        "localhost:9",
        "[::1]:9",
        "Desk.Example",
        "other.example",
        "localhost.other.example",
        "[",
    ]
    assert [fetch(web, "/", Host=host).status for host in hosts] == [200] * 3 + [403] * 3
    assert [fetch(web, path).status for path in ("/../access.py", "/nope", "/ws")] == [
        404,
        404,
        426,
    ]
    assert fetch(web, "/", "POST").status == 405
    assert fetch(web, "/", **{"Content-Length": "many"}).status == 400
    assert fetch(web, "/ws", Upgrade="websocket", **{"Sec-WebSocket-Protocol": "é"}).status == 400


async def test_only_a_right_token_from_our_own_origin_gets_in(web):
    assert await rejection(web, "wrong") == 401
    for origin in ("http://other.example", "null", "http://127.0.0.1:9"):
        assert await rejection(web, web.token, Origin=origin) == 403
    for first in ('{"id":"1","method":"ping"}', '{"token":"wrong"}', "", web.token[:-1]):
        async with connect(web, None) as socket:
            await socket.connection.send_message(first)
            assert await socket.closing_code() == 1008
    for first in (web.token, json.dumps({"token": web.token})):
        async with connect(web, None, Origin=web.base.rstrip("/")) as socket:
            await socket.connection.send_message(first)
            assert (await socket.call("ping"))["protocol"] == 22


async def test_silent_connections_are_dropped_and_keep_nobody_out(web):
    idle = [await trio.open_tcp_stream("127.0.0.1", web.port) for _ in range(gateway.MAX_STRANGERS)]
    async with connect(web, None) as silent, connect(web, web.token) as socket:
        assert (await socket.call("ping"))["type"] == "pong"
        assert await idle[0].receive_some() == b""
        assert await silent.closing_code() == 1008
        assert (await socket.call("ping"))["type"] == "pong"
    for stream in idle:
        await stream.aclose()


async def test_many_requests_share_a_connection(web, shared_session):
    pane = shared_session.new_pane()
    async with connect(web, web.token) as socket:
        for word in ("never", "soon42"):
            match = {"type": "substring", "value": word}
            await socket.send(
                "pane.wait_for_output", word, pane_id=pane, source="recent", match=match
            )
        names = {f"n{number}" for number in range(3 * MAX_REQUESTS_AT_ONCE)}
        for name in names:
            await socket.send("pane.get", name, pane_id=pane)
        replies = [await socket.read() for _ in names]
        assert {reply["id"] for reply in replies if "result" in reply} == names

        shared_session.run(pane, "echo soon$((6 * 7))")
        assert (await socket.read())["id"] == "soon42"
        await socket.connection.send_message(
            '{"id":"c","method":"web.cancel","params":{"id":"never"}}'
        )
        replies = {(reply := await socket.read())["id"]: reply for _ in range(2)}
        assert (replies["never"]["error"]["code"], "result" in replies["c"]) == ("cancelled", True)

        for bad in (
            '{"id":"b","method":"nope"}',
            '{"id":"b","method":',
            b'{"id":"b","method":"\xff"}',
        ):
            await socket.connection.send_message(bad)
            reply = await socket.read()
            assert (reply["id"], reply["error"]["code"]) == ("b", "invalid_request")
        create = {"id": "k", "method": "workspace.create", "params": {}, "idempotency_key": "k"}
        for _ in range(2):
            await socket.connection.send_message(json.dumps(create, indent=2))
        one, other = [(await socket.read())["result"]["workspace"] for _ in range(2)]
        assert one["workspace_id"] == other["workspace_id"]
        assert (
            await socket.call("events.subscribe", subscriptions=[], after=2**50) == "cursor_unknown"
        )
        big = "x" * (gateway.MAX_MESSAGE_BYTES - 200)
        await socket.send("pane.send_text", "big", pane_id=pane, text=big)
        reply = await socket.read()
        assert (reply["id"], reply["error"]["code"]) == ("big", "invalid_request")
        await socket.connection.send_message("x" * (gateway.MAX_MESSAGE_BYTES + 1))
        assert await socket.closing_code() == 1009


async def test_a_read_only_token_can_call_only_reads(web, shared_session):
    pane = shared_session.new_pane()
    async with connect(web, web.read_only_token) as socket:
        assert (await socket.call("web.info"))["read_only"]
        screen = await socket.call("pane.screen", pane_id=pane)
        for method, params in {
            "pane.send_text": {"text": "typed"},
            "pane.answer": {"text": "typed", "seen": screen["seen"]},
            "pane.scroll": {"offset_from_bottom": 1},
            "pane.focus": {},
            "server.stop": {},
        }.items():
            assert await socket.call(method, pane_id=pane, **params) == "read_only"
    assert "typed" not in shared_session.read(pane)
    assert {METHODS[name].effect for name in READ_ONLY_METHODS} == {"read"}
    for method in ("pane.read", "agent.read"):
        params = {"pane_id": pane, "target": pane, "source": "recent", "scroll": True}
        line = json.dumps({"id": "1", "method": method, "params": params}).encode()
        assert for_reading(wire.parse_request(line).params).scroll is False


async def test_tls_read_only_mode_and_rotation(session, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    request += f" -addext subjectAltName=IP:127.0.0.1 -out {cert} -keyout {key}"
    subprocess.run([need("openssl"), *request.split()], check=True, capture_output=True)  # noqa: ASYNC221
    trust = ssl.create_default_context(cafile=cert)
    with Web(session.env) as first:
        async with connect(first, first.token) as old:
            await old.call("events.subscribe", subscriptions=[{"type": "*"}])
            options = ["--rotate-token", "--read-only", "--tls-cert", cert, "--tls-key", key]
            with Web(session.env, *options) as second:
                assert second.link.startswith("https://")
                full_token = (session.directory / "web-tokens").read_text().split()[0]
                for token in (second.token, full_token):
                    async with connect(second, token, tls=trust) as socket:
                        assert await socket.call("workspace.create") == "read_only"
            session.new_pane()
            assert await old.closing_code() == 1008
        assert await rejection(first, first.token) == 401


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--listen", "0.0.0.0:0"], "give --tls-cert and --tls-key"),
        (["--listen", "127.0.0.1:http"], "HOST:PORT"),
        (["--tls-cert", "missing.pem", "--tls-key", "missing.pem"], "missing.pem: No such file"),
    ],
)
def test_unsafe_or_wrong_options_are_refused(shared_session, options, says):
    assert says in shared_session.cli("web", *options, status=1).stderr
