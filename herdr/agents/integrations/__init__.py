"""Hooks that make an agent tell herdr its conversation and state, and their installation."""

from herdr.agents.integrations.installer import (
    IntegrationFailed,
    Status,
    install,
    status,
    uninstall,
)
from herdr.agents.integrations.targets import TARGETS, Target, find_target

__all__ = [
    "TARGETS",
    "IntegrationFailed",
    "Status",
    "Target",
    "find_target",
    "install",
    "status",
    "uninstall",
]
