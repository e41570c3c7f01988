"""The hooks through which agents report their conversation and state."""

from typing import Annotated, Literal

from herdr.protocol.fields import about
from herdr.protocol.registry import Params, Result, Shape, method

IntegrationTarget = Literal[
    "pi",
    "omp",
    "claude",
    "codex",
    "copilot",
    "devin",
    "droid",
    "kimi",
    "opencode",
    "kilo",
    "hermes",
    "qodercli",
    "qwen",
    "cursor",
    "mastracode",
    "antigravity_cli",
    "grok",
    "letta",
    "gemini",
]
IntegrationState = Literal["not_installed", "current", "outdated"]


class IntegrationInfo(Shape, frozen=True):
    target: IntegrationTarget
    label: str
    command: str
    available: bool
    state: IntegrationState


class Progress(Shape, frozen=True):
    messages: list[str]


class IntegrationListResult(Result, frozen=True, tag="integration_list"):
    integrations: list[IntegrationInfo]


class IntegrationInstallResult(Result, frozen=True, tag="integration_install"):
    target: IntegrationTarget
    details: Progress


class IntegrationUninstallResult(Result, frozen=True, tag="integration_uninstall"):
    target: IntegrationTarget
    details: Progress


@method("integration.list", "read")
class IntegrationList(Params[IntegrationListResult], frozen=True):
    """List the agents that have an integration, and whether it is installed."""

    all: Annotated[bool, about("Also those that Herdr's clients would reject as unknown")] = False


@method("integration.install", "act")
class IntegrationInstall(Params[IntegrationInstallResult], frozen=True):
    """Add herdr's hooks to an agent's settings, or bring them up to date."""

    target: Annotated[IntegrationTarget, about("The agent")]


@method("integration.uninstall", "act")
class IntegrationUninstall(Params[IntegrationUninstallResult], frozen=True):
    """Take herdr's hooks out of an agent's settings."""

    target: Annotated[IntegrationTarget, about("The agent")]
