import os
import shlex
from subprocess import PIPE, Popen
from types import SimpleNamespace

import pytest

from herdr.actors.agent.foreground import Foreground
from herdr.agents.catalog import Catalog
from herdr.agents.identify import identify
from herdr.agents.resume import repeatable_options, resume_argv
from herdr.host.processes import Process
from tests.recordings import NAMES, Recording

CATALOG = Catalog()


def identified(*commands, hints=None):
    """A command may start with `NAME=`, for a process whose name is not its program's."""
    group = []
    for pid, command in enumerate(commands):
        argv = shlex.split(command)
        name = argv.pop(0)[:-1] if argv[0].endswith("=") else os.path.basename(argv[0])
        group.append(Process(pid, name, tuple(argv), None))
    found = identify(CATALOG, group, lambda pid: {"HERDR_AGENT": (hints or {}).get(pid, "")})
    return found and (found.kind.id, found.pid, *found.arguments)


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("/opt/Claude.exe --model m", ("claude", 0, "--model", "m")),
        ("cursor-agent", ("cursor", 0)),
        ("muse-bin-1.2", ("muse", 0)),
        ("pi= pi", ("pi", 0)),
        ("claude= 2.1.358 -c", ("claude", 0, "-c")),
        ("node --max-old-space-size=9 -r claude /x/gemini -y", ("gemini", 0, "-y")),
        ("MainThread= node /lib/node_modules/@qwen-code/qwen-code/dist/index.js", ("qwen", 0)),
        ("bun -- /x/omp.js", ("omp", 0)),
        ("python3.12 -W ignore -S /x/hermes", ("hermes", 0)),
        ("python -m kimi_cli.main -y", ("kimi", 0, "-y")),
        ("bash /x/codex resume", ("codex", 0, "resume")),
        ("bash -lc claude", None),
        ("node -e claude", None),
        ("python -c claude", None),
        ("python -m pytest claude", None),
        ("node server.js claude", None),
        ("vim claude", None),
        ("ssh host claude", None),
        ("claude-helper", None),
        ("node", None),
    ],
)
def test_a_process_is_judged_by_its_program_or_script(command, found):
    assert identified(command) == found


def test_with_no_foreground_group_the_shells_newest_job_can_stand_in(monkeypatch):
    pane = SimpleNamespace(foreground_group=lambda: None, held=SimpleNamespace(pid=os.getpid()))
    foreground = Foreground(SimpleNamespace(kinds=CATALOG), pane)
    env = os.environ | {"HERDR_AGENT": "amp"}
    with Popen("cat", stdin=PIPE, stdout=PIPE, bufsize=0, env=env, process_group=0) as job:
        job.stdin.write(b"\n")
        job.stdout.read(1)
        foreground.probe(0)
        assert foreground.identity is None
        monkeypatch.setenv("HERDR_PROCESS_DETECTION", "child-groups")
        foreground.probe(0)
        assert (foreground.identity.kind.id, foreground.identity.pid) == ("amp", job.pid)


def test_a_link_is_followed(tmp_path):
    (tmp_path / "agent").symlink_to(tmp_path / "cursor-agent")
    assert identified(f"bash {tmp_path}/agent") == ("cursor", 0)


def test_the_leader_comes_before_other_members_and_a_hint_before_a_guess():
    assert identified("codex", "claude") == ("codex", 0)
    assert identified("codex", "claude", hints={0: "amp"}) == ("amp", 0)
    assert identified("codex", "claude", hints={1: "amp"}) == ("codex", 0)
    assert identified("npx", "claude", "vm", hints={2: "amp"}) == ("amp", 2)
    assert identified("npx", "pi= worker", "node /x/gemini") == ("gemini", 2)


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith("first-run")])
def test_the_real_programs_are_recognised(name):
    recorded = enumerate(Recording(name).screens["foreground"])
    group = [Process(pid, each["comm"], tuple(each["argv"]), None) for pid, each in recorded]
    assert identify(CATALOG, group, lambda _: {}).kind.id == name.partition("-")[0]


@pytest.mark.parametrize(
    ("command", "session", "resumed"),
    [
        ("claude 'fix it' --model opus -p --verbose", "S", "--resume S --model opus --verbose"),
        ("claude --resume OLD --model=opus -- --verbose", "S", "--resume S --model=opus"),
        ("claude --add-dir a b 'fix the bug'", "S", "--resume S --add-dir a b"),
        ("claude --tools X 'Bash(git log)' --model", "S", "--resume S --tools X 'Bash(git log)'"),
        ("codex resume OLD -m o3 -c a=b -i x.png go", "S", "resume S -m o3 -c a=b"),
        ("gemini -i 'do it' -y", "S", "--resume S -y"),
        ("opencode --prompt go --agent plan", "S", "--session S --agent plan"),
        ("pi --api-key SECRET --thinking high", "/s.jsonl", "--session /s.jsonl --thinking high"),
        ("copilot", "S", "--resume=S"),
        ("letta", "default:A", "--conversation default --agent A"),
        ("claude", "--dangerously-skip-permissions", None),
        ("amp", "S", None),
    ],
)
def test_resuming_repeats_the_listed_options_and_never_the_prompt(command, session, resumed):
    program, *arguments = shlex.split(command)
    kind = CATALOG.find(program)
    argv = resume_argv(kind, session, repeatable_options(kind, arguments))
    assert argv == (resumed and [program, *shlex.split(resumed)])
