"""Every agent that has an integration: where it keeps its settings and what goes there."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from herdr.agents.integrations.edits import TUI_PLUGIN, Edit, Hook, JsonHooks
from herdr.agents.integrations.toml_edits import TomlFeature, TomlHooks
from herdr.agents.integrations.yaml_edits import YamlListItem


@dataclass(frozen=True)
class Target:
    name: str
    version: int
    """Follows Herdr's numbering, so that either program judges the other's hooks correctly."""
    places: tuple[str, ...]
    """Candidates for the agent's directory; the first whose variable is set wins."""
    files: Mapping[str, str]
    """What we write, by path, and from which script. Hooks run the last; the first is shown."""
    edits: tuple[Edit, ...] = ()
    executable: str = ""
    agent: str = ""
    creates_directory: bool = False
    oldest_agent_version: str | None = None
    known_to_herdr: bool = True
    """False for targets that clients of Herdr's API would reject as unknown."""
    note: str | None = None

    @property
    def api_name(self) -> str:
        return self.name.replace("-", "_")

    @property
    def command(self) -> str:
        return self.executable or self.name

    def directory(self) -> Path:
        for place in self.places:
            variables = [part[1:] for part in place.split("/") if part.startswith("$")]
            if all(os.environ.get(variable) for variable in variables):
                break
        parts = (os.path.expandvars(part) for part in place.split("/"))
        return Path(os.path.expanduser(Path(*parts))).absolute()


def _hooks(**events_by_action: str) -> tuple[Hook, ...]:
    return tuple(
        Hook(event, action)
        for action, events in events_by_action.items()
        for event in events.split()
    )


def _command(**fields: object) -> Callable[[str], object]:
    return lambda command: {"type": "command", "command": command, **fields}


def _grouped(file: str, *hooks: Hook, timeout: int = 10, **fields: object) -> JsonHooks:
    return JsonHooks(file, hooks, _command(timeout=timeout, **fields), grouped=True)


_START = Hook("SessionStart")
_ANY_START = Hook("SessionStart", matcher="*")
_HOOK = {"herdr-agent-state.sh": "hook"}
_HOOK_IN_FOLDER = {"hooks/herdr-agent-state.sh": "hook"}
_SESSION_HOOK = {"hooks/herdr-agent-session.sh": "hook"}
_HERMES_PLUGIN = "plugins/herdr-agent-state"
_QUESTION = "^AskUserQuestion$"

_KIMI_HOOKS = (
    _START,
    *_hooks(working="UserPromptSubmit SubagentStart PreCompact PermissionResult"),
    Hook("PreToolUse", "working", "^(?!AskUserQuestion$).*$"),
    Hook("PreToolUse", "blocked", _QUESTION),
    Hook("PostToolUse", "working", _QUESTION),
    Hook("PostToolUseFailure", "working", _QUESTION),
    *_hooks(blocked="PermissionRequest", idle="Stop Interrupt"),
)
_DEVIN_HOOKS = _hooks(
    session="SessionStart UserPromptSubmit PreToolUse PostToolUse PermissionRequest Stop"
)
_MASTRA_HOOKS = _hooks(
    session="SessionStart",
    working="UserPromptSubmit AgentStart PreToolUse PermissionResult SubagentStart SubagentEnd",
    blocked="PermissionRequest",
    idle="Interrupt AgentEnd Stop",
)

PI = Target(
    "pi", 8, ("$PI_CODING_AGENT_DIR", "~/.pi/agent"), {"extensions/herdr-agent-state.ts": "pi.js"}
)
TARGETS = (
    PI,
    Target(
        "omp",
        8,
        ("$PI_CODING_AGENT_DIR", "~/$PI_CONFIG_DIR/agent", "~/.omp/agent"),
        {"extensions/herdr-omp-agent-state.ts": "pi.js"},
    ),
    Target(
        "claude",
        8,
        ("$CLAUDE_CONFIG_DIR", "~/.claude"),
        _HOOK_IN_FOLDER,
        (_grouped("settings.json", _ANY_START),),
    ),
    Target(
        "codex",
        8,
        ("$CODEX_HOME", "~/.codex"),
        _HOOK,
        (_grouped("hooks.json", _START), TomlFeature("config.toml", former_name="codex_hooks")),
        note="Codex will ask you to review the new hook when it next starts; trust it there",
    ),
    Target(
        "copilot",
        3,
        ("$COPILOT_HOME", "~/.copilot"),
        _HOOK_IN_FOLDER,
        (
            JsonHooks(
                "settings.json",
                (Hook("SessionStart", action=""),),
                lambda command: {"type": "command", "bash": command, "timeoutSec": 10},
            ),
        ),
    ),
    Target(
        "devin",
        2,
        ("$XDG_CONFIG_HOME/devin", "~/.config/devin"),
        _HOOK,
        (_grouped("config.json", *_DEVIN_HOOKS),),
    ),
    Target(
        "droid",
        3,
        ("~/.factory",),
        _HOOK_IN_FOLDER,
        # Early versions of Herdr registered in hooks.json: that file is only cleared.
        (_grouped("settings.json", _START), _grouped("hooks.json")),
    ),
    Target(
        "kimi",
        7,
        ("$KIMI_CODE_HOME", "~/.kimi-code"),
        _HOOK_IN_FOLDER,
        (TomlHooks("config.toml", _KIMI_HOOKS, marker="herdr kimi integration"),),
        oldest_agent_version="0.14.0",
    ),
    Target(
        "opencode",
        10,
        ("$XDG_CONFIG_HOME/opencode", "~/.config/opencode"),
        {"plugins/herdr-agent-state.js": "opencode.js", "herdr-tui-session.js": "opencode_tui.js"},
        (JsonHooks("tui.jsonc", (Hook("plugin"),), lambda _: TUI_PLUGIN, under=()),),
    ),
    Target(
        "kilo",
        4,
        ("$XDG_CONFIG_HOME/kilo", "~/.config/kilo"),
        {"plugin/herdr-agent-state.js": "opencode.js"},
    ),
    Target(
        "hermes",
        5,
        ("$HERMES_HOME", "~/.hermes"),
        {
            f"{_HERMES_PLUGIN}/__init__.py": "hermes.py",
            f"{_HERMES_PLUGIN}/plugin.yaml": "hermes.yaml",
            f"{_HERMES_PLUGIN}/herdr-agent-state.sh": "hook",
        },
        (YamlListItem("config.yaml", ("plugins", "enabled"), "herdr-agent-state"),),
    ),
    Target(
        "qodercli",
        3,
        ("$QODER_CONFIG_DIR", "~/.qoder"),
        _HOOK_IN_FOLDER,
        (_grouped("settings.json", _ANY_START),),
    ),
    Target(
        "qwen",
        1,
        ("$QWEN_HOME", "~/.qwen"),
        _SESSION_HOOK,
        (_grouped("settings.json", _ANY_START, timeout=10_000),),
    ),
    Target(
        "cursor",
        1,
        ("$CURSOR_CONFIG_DIR", "~/.cursor"),
        _HOOK,
        (
            JsonHooks(
                "hooks.json",
                (Hook("sessionStart"),),
                lambda command: {"command": command},
                defaults={"version": 1},
            ),
        ),
        executable="cursor-agent",
    ),
    Target(
        "mastracode",
        2,
        ("~/.mastracode",),
        _HOOK_IN_FOLDER,
        (
            JsonHooks(
                "hooks.json",
                _MASTRA_HOOKS,
                _command(timeout=10_000, description="Tell herdr what the agent is doing"),
                under=(),
            ),
        ),
        creates_directory=True,
    ),
    Target(
        "antigravity-cli",
        2,
        ("$ANTIGRAVITY_CLI_CONFIG_DIR", "~/.gemini/config"),
        _HOOK_IN_FOLDER,
        (
            JsonHooks(
                "hooks.json", (Hook("PreInvocation"),), _command(timeout=10), under=("herdr",)
            ),
        ),
        executable="agy",
        agent="agy",
    ),
    Target(
        "grok",
        1,
        ("$GROK_CONFIG_DIR", "$GROK_HOME", "~/.grok"),
        _HOOK_IN_FOLDER,
        (JsonHooks("hooks/herdr.json", (_START,), _command(timeout=10), grouped=True, shell="sh"),),
    ),
    Target(
        "letta",
        1,
        ("~/.letta",),
        _SESSION_HOOK,
        (_grouped("settings.json", _START, timeout=10_000, quiet=True),),
        known_to_herdr=False,
    ),
    Target(
        "gemini",
        1,
        ("$GEMINI_CLI_HOME/.gemini", "~/.gemini"),
        _SESSION_HOOK,
        (_grouped("settings.json", _START, timeout=10_000),),
        known_to_herdr=False,
    ),
)


def find_target(name: str) -> Target | None:
    """The target with that name, in the CLI's spelling or the API's."""
    return next((target for target in TARGETS if name in (target.name, target.api_name)), None)
