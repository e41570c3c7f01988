"""Typing into panes and reading them over the socket."""

import hashlib
import shlex
import sys

import pytest

from tests.integration.harness import ApiError, wait_until
from tests.programs import need

SHELLS = ["bash", "zsh", "dash", "fish"]


@pytest.fixture
def api(shared_session):
    (shared_session.home / ".zshrc").touch()
    # Otherwise fish's first start indexes every manual page.
    for place in (".local/share", ".cache"):
        (shared_session.home / place / "fish/generated_completions").mkdir(0o700, True, True)
    return shared_session


def pane_running(api, *argv):
    workspace = api.new_pane().split(":")[0]
    root = {"type": "pane", "command": list(argv)}
    return api.call("layout.apply", tab_id=f"{workspace}:t1", root=root)["layout"]["root"][
        "pane_id"
    ]


def execute(api, pane, command, **params):
    result = api.call("pane.exec", pane_id=pane, command=command, **params)
    return result["exit_code"], result["output"]


@pytest.mark.parametrize("shell", SHELLS)
def test_exec_gives_the_output_and_status_once_the_command_ends(api, shell, tmp_path):
    pane = pane_running(api, need(shell))
    assert execute(api, pane, f"sleep 0.4; touch {tmp_path}/slept; false") == (1, "")
    assert (tmp_path / "slept").exists()
    assert execute(api, pane, "echo \"it's\" '\\\\ $x !!' 日本 # comment")[1].endswith(
        "$x !! 日本\n"
    )
    assert execute(api, pane, "printf one\nprintf two") == (0, "onetwo")
    assert execute(api, pane, "printf %s '\ta\t\tb' | tr '\t' _") == (0, "_a__b")
    assert execute(api, pane, "seq 3000")[1].split() == [str(n) for n in range(1, 3001)]
    assert execute(api, pane, "echo 'unclosed")[0] != 0
    assert execute(api, pane, "echo " + "x" * 6000) == (0, "x" * 6000 + "\n")
    api.call("pane.send_text", pane_id=pane, text="false half typed '")
    assert execute(api, pane, "cd /usr") == (0, "")
    assert execute(api, pane, "pwd") == (0, "/usr\n")


@pytest.mark.parametrize("shell", SHELLS)
def test_exec_ends_when_its_command_is_interrupted(api, shell):
    pane = pane_running(api, need(shell))
    with api.connect() as running:
        running.send("pane.exec", {"pane_id": pane, "command": "sh -c 'echo begun; exec sleep 99'"})
        api.wait_for(pane, "^begun$")
        api.call("pane.send_keys", pane_id=pane, keys=["ctrl+c"])
        result = running.result()
    assert (result["exit_code"], result["output"].split()[0]) == (130, "begun")


def test_exec_types_nothing_into_another_program_and_ends_with_the_pane(api):
    pane = api.new_pane()
    assert api.refusal("pane.exec", pane_id=pane, command="cat", timeout_ms=3000) == "timeout"
    wait_until(lambda: "cat" in str(api.call("pane.process_info", pane_id=pane)))
    assert api.refusal("pane.exec", pane_id=pane, command="echo secret") == "pane_busy"
    assert "secret" not in api.read(pane)
    assert execute(api, api.new_pane(), "echo bye; exit 3") == (3, "bye\n")
    assert execute(api, api.new_pane(), "exit 4") == (4, "")
    killed = api.refusal("pane.exec", pane_id=api.new_pane(), command="kill -9 $$")
    assert killed == "pane_not_found"


@pytest.mark.parametrize("shell", SHELLS)
def test_a_long_command_runs_whole_in_a_pane_just_opened(api, shell):
    pane = pane_running(api, need(shell))
    api.run(pane, f"printf %s {'x' * 6000} | wc -c")
    assert api.wait_for(pane, r"(^|\s)\d{4}$").endswith("6000")


RAW_READER = """
import hashlib, sys, tty
tty.setraw(0)
print({modes!r} + "ready", flush=True)
data = sys.stdin.buffer.read({count})
print("got", data.hex() if len(data) < 40 else hashlib.md5(data).hexdigest(), "end", flush=True)
sys.stdin.read()
"""


def received(api, modes, expected, **sent):
    pane = pane_running(api, sys.executable, "-c", RAW_READER.format(modes=modes, count=expected))
    api.wait_for(pane, "ready")
    assert api.refusal("pane.send_keys", pane_id=pane, keys=["x", "no-such-key"]) == "invalid_key"
    api.call("pane.send_input", pane_id=pane, **sent)
    return api.wait_for(pane, "got .* end").split()[1]


def test_input_is_encoded_for_the_programs_modes(api):
    plain, modern = b"hi\x1b[A\r", b"\x1b[200~hi\x1b[201~\x1b[13;2u"
    assert received(api, "", len(plain), text="hi", keys=["up", "enter"]) == plain.hex()
    sent = {"text": "h\x1b[201~i", "keys": ["shift+enter"]}
    assert received(api, "\x1b[?2004h\x1b[>1u", len(modern), **sent) == modern.hex()


def test_a_megabyte_arrives_whole(api):
    text = "0123456789" * 100_000
    assert received(api, "", len(text), text=text) == hashlib.md5(text.encode()).hexdigest()


def test_input_to_a_program_that_does_not_read_queues_and_then_fails(api):
    pane = pane_running(api, "sh", "-c", "stty raw -echo; echo ready; sleep 1000")
    api.wait_for(pane, "ready")
    with pytest.raises(ApiError, match=r"pane_send_failed.*unread"):
        for _ in range(20):
            api.call("pane.send_text", pane_id=pane, text="x" * 1_000_000)
    assert execute(api, api.new_pane(), "echo fine") == (0, "fine\n")
    api.call("pane.close", pane_id=pane)


@pytest.mark.parametrize("kind", ["substring", "regex"])
def test_a_wait_catches_one_line_in_a_flood_larger_than_the_history(api, kind):
    pane = api.new_pane()
    params = {"pane_id": pane, "source": "recent", "match": {"type": kind, "value": "needle 42"}}
    with api.connect() as waiting:
        waiting.send("pane.wait_for_output", params)
        flood = f"yes {'hay ' * 20} | head -c 12000000"
        api.run(pane, f"{flood}; echo needle $((6 * 7)); {flood}")
        assert waiting.result()["matched_line"] == "needle 42"
    api.call("pane.close", pane_id=pane)


def test_a_wait_sees_a_programs_last_words_or_ends_with_it(api):
    pane = pane_running(api, "sh", "-c", "read line; echo bye")

    def wait(value):
        match = {"type": "substring", "value": value}
        params = {"pane_id": pane, "source": "recent", "match": match}
        return api.connect().send("pane.wait_for_output", params)

    with wait("bye") as satisfied, wait("never") as orphaned:
        api.call("ping")
        api.run(pane, "")
        assert satisfied.result()["matched_line"] == "bye"
        assert orphaned.read()["error"]["code"] == "pane_not_found"


def test_reads_follow_the_scroll_and_the_revision(api):
    pane = pane_running(api, "sh", "-c", "seq 2000; read line; echo later; cat")
    api.wait_for(pane, "^2000$")
    read = api.call("pane.read", pane_id=pane, source="recent", lines=1500)["read"]
    assert (read["text"].split()[0], read["truncated"]) == ("501", True)
    assert api.read(pane, since=read["revision"]) == ""
    scroll = api.call("pane.scroll", pane_id=pane, offset_from_bottom=10**6)["pane"]["scroll"]
    assert scroll["offset_from_bottom"] == scroll["max_offset_from_bottom"] == 1961
    api.run(pane, "now")
    api.wait_for(pane, "later")
    assert api.read(pane, "visible").split()[0] == "1"
    assert api.read(pane, "detection").split()[-1] == "later"
    assert api.read(pane, since=read["revision"]) == "now\nlater\n"
    assert (
        api.refusal("pane.read", pane_id=pane, source="recent", since=10**9) == "revision_unknown"
    )
    api.call("pane.clear", pane_id=pane)
    assert api.read(pane) == ""


def test_selection_motions_search_and_links(api):
    text = "alpha beta\nsee https://example.org/x now\nBeta"
    pane = pane_running(api, "sh", "-c", f"echo {shlex.quote(text)}; cat")
    api.wait_for(pane, "^Beta")
    origin = {"row": 0, "col": 0}
    moved = api.call("pane.copy_motion", pane_id=pane, cursor=origin, motion="next_word_start")
    ends = {"anchor": {"row": 1, "col": 2}, "cursor": moved["cursor"]}
    assert api.call("pane.selection.read", pane_id=pane, **ends)["text"] == "beta\nsee"
    query = {"query": "beta", "direction": "forward", "cursor": origin}
    revision = moved["content_revision"]
    found = api.call("pane.copy_search", pane_id=pane, content_revision=revision, **query)
    assert (found["total"], found["matches"][found["current"]]["start"]["col"]) == (2, 6)
    assert (
        api.refusal("pane.copy_search", pane_id=pane, content_revision=2, **query)
        == "stale_content"
    )
    regions = api.call("pane.link.resolve", pane_id=pane, viewport_row=1, col=9)["regions"]
    assert regions == [{"row": 1, "start_col": 4, "end_col": 24}]
    hits = api.call("pane.search", regex="(?i)beta", workspace_id=pane.split(":")[0])["matches"]
    assert [(hit["line"], hit["text"]) for hit in hits] == [(1, "alpha beta"), (3, "Beta")]


def test_a_wait_sees_a_line_printed_above_the_cursor_that_then_scrolls_away(api):
    pane = pane_running(api, "sh", "-c", r"seq 20; read x; printf '\033[Hneedle\n'; seq 500; cat")
    api.wait_for(pane, "^20$")
    params = {
        "pane_id": pane,
        "source": "recent",
        "match": {"type": "substring", "value": "needle"},
    }
    with api.connect() as waiting:
        waiting.send("pane.wait_for_output", params)
        api.call("ping")
        api.run(pane, "")
        assert waiting.result()["matched_line"] == "needle"
