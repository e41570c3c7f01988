"""What needs no session: the generated table, help, completion, machines and channels."""

import json
import re
import shlex
from pathlib import Path

import pytest

from herdr.cli import table
from herdr.cli.generate import generated_files
from herdr.cli.parse import parse


def test_the_table_and_the_reference_are_current():
    files = generated_files()
    stale = [p.name for p, text in files.items() if not p.exists() or p.read_text("utf-8") != text]
    stale += [p.name for p in Path(table.DIRECTORY).glob("*.json") if p not in files]
    assert not stale, "run `python -m herdr.cli.generate`"


def test_every_command_explains_itself_and_its_options(herdr):
    for command in table.offered():
        status, out, err = herdr(*command["path"].split(), "--help")
        assert (status, err) == (0, "")
        assert f"Usage: herdr {command['path']}" in out
        assert all(flag in out for flag in command["flags"])
        assert all(argument["help"] for argument in command["arguments"].values()), command["path"]


def test_a_group_lists_its_commands(herdr):
    assert herdr("tab", "help")[:2] == (0, "")
    assert "\n  herdr tab rename TAB_ID LABEL...\n" in herdr("tab", "help").err
    assert re.search(r"\n  set +Set the outer", herdr("terminal", "title", "-h").out)
    assert re.search(r"\n  workspace +close, create,", herdr("--help").out)
    assert herdr("help") == herdr("--help")
    assert herdr("help", "pane", "split") == herdr("pane", "split", "--help")


def test_information_needs_no_server(herdr, tmp_path):
    assert herdr("--version") == herdr("-V") == (0, "herdr 0.9.0\n", "")
    assert herdr("api", "schema").out.startswith("Herdr API schema\nprotocol: 22\n")
    path = tmp_path / "schema.json"
    assert herdr("api", "schema", "--output", str(path)).out == f"wrote API schema to {path}\n"
    assert json.loads(path.read_text())["protocol"] == 22
    assert herdr("api", "schema", "--output", str(path / "x")).status == 1


def test_the_guide_for_agents_uses_real_commands(herdr, monkeypatch):
    monkeypatch.setenv("HERDR_PANE_ID", "w1:p1")
    commands = {command["path"]: command for command in table.offered()}
    examples = re.findall(r"^herdr (.+)", herdr("--skill").out, re.MULTILINE)
    assert len(examples) > 10
    for example in examples:
        words = shlex.split(example, comments=True)
        depth = 1 if words[0] in commands else 2
        parse(commands[" ".join(words[:depth])], words[depth:])


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("pane s", "send-keys send-text split swap"),
        ("--session work terminal title ", "clear set"),
        ("--sess", "--session"),
        ("--session ", "default"),
        ("pane split --direction ", "right down"),
        ("pane split --ratio 0.5 --r", "--ratio --right-click"),
        ("pane read p --source recent", "recent recent-unwrapped"),
        ("pane close w1:", "w1:p1"),
        ("pane swap --target-pane ", "w1:p1 w2:p1"),
        ("tab create --cwd ", ""),
    ],
)
def test_what_may_follow(herdr, stand_in, line, wanted):
    stand_in.script = [{"result": {"panes": [{"pane_id": "w1:p1"}, {"pane_id": "w2:p1"}]}}]
    *words, partial = line.split(" ")
    out = herdr("__complete", f"--partial={partial}", "--", *words).out
    assert [row.split("\t")[0] for row in out.splitlines()] == wanted.split()


@pytest.mark.parametrize(
    "content",
    [
        "{",
        '[{"id": "a"}]',
        '[{"id": "a", "label": "b", "target": "-oProxyCommand=x"}]',
        "[" * 10**5,
    ],
    ids=["syntax", "incomplete", "option", "deep"],
)
def test_a_broken_list_of_machines_is_named_and_kept(herdr, home, content):
    path = home / ".config/herdr/machines.json"
    path.parent.mkdir(parents=True)
    path.write_text(content)
    status, _, err = herdr("machine", "rename", "a", "--label", "c")
    assert (status, path.read_text()) == (1, content)
    assert err.startswith(f"{path} cannot be read")


def test_the_channel_is_saved_even_where_the_update_is_refused(herdr, home, monkeypatch):
    monkeypatch.setattr("importlib.metadata.PathDistribution.read_text", lambda *_: None)
    path = home / ".config/herdr/config.toml"
    path.parent.mkdir(parents=True)
    path.write_text("# mine\n")
    assert herdr("channel", "show").out == "stable\n"
    status, _, err = herdr("channel", "set", "preview")
    assert (status, err[:20]) == (1, "herdr: update failed")
    assert herdr("channel", "show").out == "preview\n"
    assert path.read_text().startswith("# mine\n")
