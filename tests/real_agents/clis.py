"""How to point each real CLI at the mock model, with updates and telemetry off."""

import json
from dataclasses import dataclass

PORT = 8765
URL = f"http://127.0.0.1:{PORT}"
KEY = "dummy-key-for-the-mock-model"
PROJECT = "/tmp/demo"


@dataclass(frozen=True)
class Cli:
    kind: str
    env: dict[str, str]
    files: dict[str, object]
    options: tuple[str, ...] = ()
    asks_approval: bool = True
    trusts_hooks_by: tuple[str, ...] = ()
    """The keys that accept a new hook, if the CLI asks about one when it starts."""

    def configure(self, home):
        for name, contents in self.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(
                contents if isinstance(contents, str) else json.dumps(contents)
            )


def switches(names):
    return dict.fromkeys(names.split(), "1")


CLAUDE = Cli(
    "claude",
    {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY}
    | switches(
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY "
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL DISABLE_ERROR_REPORTING"
    ),
    {
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {PROJECT: {"hasTrustDialogAccepted": True}},
        },
        ".claude/settings.json": {},
    },
    ("--permission-mode", "manual"),
)

CODEX = Cli(
    "codex",
    {"MOCK_API_KEY": KEY},
    {
        ".codex/config.toml": f"""\
model_provider = "mock"
check_for_update_on_startup = false
approval_policy = "on-request"
sandbox_mode = "read-only"
web_search = "disabled"
[model_providers.mock]
name = "Mock"
base_url = "{URL}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[analytics]
enabled = false
[feedback]
enabled = false
[otel]
metrics_exporter = "none"
[features]
apps = false
plugins = false
remote_plugin = false
daemon_updates = false
in_app_updates = false
api_key_model_discovery = false
[projects."{PROJECT}"]
trust_level = "trusted"
"""
    },
    ("--no-daemon",),
    trusts_hooks_by=("down", "enter"),
)

GEMINI = Cli(
    "gemini",
    {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY},
    {
        ".gemini/trustedFolders.json": {PROJECT: "TRUST_FOLDER"},
        ".gemini/settings.json": {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        },
    },
)

# Without OPENCODE_PURE, which would keep the integration's plugins from loading.
OPENCODE = Cli(
    "opencode",
    {"npm_config_offline": "true"}
    | switches(
        "OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_LSP_DOWNLOAD "
        "OPENCODE_DISABLE_DEFAULT_PLUGINS OPENCODE_DISABLE_CLAUDE_CODE "
        "OPENCODE_DISABLE_EXTERNAL_SKILLS"
    ),
    {
        ".config/opencode/opencode.json": {
            "autoupdate": False,
            "share": "disabled",
            "model": "mock/mock-1",
            "enabled_providers": ["mock"],
            "permission": {"bash": "ask", "edit": "ask"},
            "provider": {
                "mock": {
                    "npm": "@ai-sdk/openai-compatible",
                    "name": "Mock",
                    "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
                    "models": {"mock-1": {"name": "Mock 1"}},
                }
            },
        }
    },
)

PI = Cli(
    "pi",
    {"PI_TELEMETRY": "0"} | switches("PI_OFFLINE PI_SKIP_VERSION_CHECK"),
    {
        ".pi/agent/models.json": {
            "providers": {
                "mock": {
                    "baseUrl": f"{URL}/v1",
                    "api": "openai-completions",
                    "apiKey": KEY,
                    "models": [{"id": "mock-1"}],
                }
            }
        },
        ".pi/agent/settings.json": {
            "defaultProvider": "mock",
            "defaultModel": "mock-1",
            "enableInstallTelemetry": False,
        },
    },
    asks_approval=False,
)

CLIS = (CLAUDE, CODEX, GEMINI, OPENCODE, PI)
