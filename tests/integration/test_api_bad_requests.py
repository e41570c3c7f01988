"""A bad request gets a clear error under its own id, and harms nobody else."""

import contextlib
import json
import socket

import psutil
import pytest

from tests.integration.harness import Session, wait_until


@pytest.fixture
def api(shared_session):
    return shared_session


def request(method, params):
    return b'{"id":"mine","method":"%b","params":%b}\n' % (method, params)


def nested(depth):
    leaf = b'{"type":"pane"}'
    fork = b'{"type":"split","direction":"down","ratio":0.5,"first":%b,"second":' % leaf
    return request(b"layout.apply", b'{"root":%b}' % (fork * depth + leaf + b"}" * depth))


BAD = {
    "cut short": (b'{"id":"mine","method":\n', "trunc"),
    "unknown method": (request(b"pane.splat", b"{}"), "pane.split"),
    "missing field": (request(b"pane.get", b"{}"), "pane_id"),
    "wrong type": (request(b"pane.get", b'{"pane_id":7}'), "pane_id"),
    "bad enum": (request(b"pane.split", b'{"direction":"up"}'), "direction"),
    "params not an object": (request(b"ping", b"[]"), "object"),
    "negative": (request(b"pane.read", b'{"pane_id":"x","source":"recent","lines":-1}'), "lines"),
    "nan": (request(b"pane.split", b'{"direction":"down","ratio":NaN}'), "malformed"),
    "infinite": (request(b"pane.split", b'{"direction":"down","ratio":1e999}'), "range"),
    "surrogate": (request(b"workspace.create", rb'{"label":"\ud83d"}'), "surrogate"),
    "not utf-8": (request(b"workspace.create", b'{"label":"\xff"}'), "UTF-8"),
    "deep": (request(b"ping", b'{"x":%b}' % (b"[" * 200_000 + b"]" * 200_000)), "deep"),
    "deep layout": (nested(12_000), "deep"),
    "one too deep": (request(b"ping", b'{"x":%b}' % (b"[" * 511 + b"]" * 511)), "512 levels"),
    "large": (request(b"ping", b'{"x":"%b"}' % (b"x" * 3_000_000)), "too large"),
}


@pytest.mark.parametrize(("line", "cause"), BAD.values(), ids=BAD)
def test_the_error_names_the_cause(api, line, cause):
    with api.connect() as connection:
        connection.socket.sendall(line)
        reply = connection.read()
        assert connection.file.read() == b""
    assert (reply["id"], reply["error"]["code"]) == ("mine", "invalid_request")
    assert cause in reply["error"]["message"]


@pytest.mark.parametrize("line", [b"hello\n", b"[]\n", b'{"id":1,"method":"ping"}\n'])
def test_without_a_readable_id_it_is_empty(api, line):
    with api.connect() as connection:
        connection.socket.sendall(line)
        assert connection.read()["id"] == ""


@pytest.mark.parametrize(
    "line",
    [
        b'{"id":"mine","method":"ping"}\r\n',
        b'\xef\xbb\xbf{"id":"mine","method":"ping","params":null,"extra":1}\n',
        b'{"id":"mine","method":"ping","params":{}}',
        request(b"ping", b'{"x":%b,"y":"\\"%b"}' % (b"[" * 510 + b"]" * 510, b"{[" * 300)),
    ],
)
def test_harmless_variations_are_served(api, line):
    with api.connect() as connection:
        connection.socket.sendall(line)
        connection.socket.shutdown(socket.SHUT_WR)
        assert connection.result()["type"] == "pong"


def test_clients_that_never_finish_or_never_read_hold_up_nobody(api):
    pane = api.new_pane()
    api.call("pane.exec", pane_id=pane, command="seq 300000")
    with api.connect() as unfinished, api.connect() as deaf:
        unfinished.socket.sendall(b'{"id":"mine","method":"pi')
        deaf.send("pane.read", {"pane_id": pane, "source": "recent", "lines": 300_000})
        assert api.call("pane.exec", pane_id=pane, command="echo fine")["output"] == "fine\n"
        reply = unfinished.read()
    assert (reply["id"], "newline" in reply["error"]["message"]) == ("mine", True)


def test_a_wait_survives_a_half_close_and_ends_on_a_hang_up(api):
    pane, server = api.new_pane(), psutil.Process(api.server_pid)
    params = {"pane_id": pane, "source": "recent", "match": {"type": "regex", "value": "^42$"}}

    def connections():
        """Those that it has accepted have the listener's address, as the listener itself does."""
        return sum(each.laddr == str(api.socket) for each in server.net_connections("unix")) - 1

    with api.connect() as leaving, api.connect() as staying:
        for connection in (leaving, staying):
            connection.send("pane.wait_for_output", params).socket.shutdown(socket.SHUT_WR)
        api.call("ping")
        wait_until(lambda: connections() == 2)
        leaving.close()
        wait_until(lambda: connections() == 1)
        api.run(pane, "echo $((6 * 7))")
        assert staying.result()["matched_line"] == "42"


def test_a_change_is_made_even_if_its_sender_leaves_at_once(api):
    with api.connect() as connection:
        connection.send("workspace.create", {"label": "left behind"})
    wait_until(lambda: "left behind" in json.dumps(api.call("workspace.list")))


def test_a_pattern_cannot_hang_the_server(api):
    pane = api.new_pane()
    api.call("pane.exec", pane_id=pane, command="echo " + "a" * 100 + "!")
    for pattern in ["(", "^(a|aa)+$"]:
        match = {"type": "regex", "value": pattern}
        params = {"pane_id": pane, "source": "recent", "match": match, "timeout_ms": 0}
        assert api.refusal("pane.wait_for_output", **params) == "invalid_regex"


def test_a_socket_path_too_long_for_the_system_works(home):
    deep = home / ("d" * 150)
    deep.mkdir()
    with contextlib.closing(Session(deep)) as session:
        assert session.start().cli_result("workspace", "list")["workspaces"] == []
