"""A terminal workspace manager for coding agents."""

import os

# The level of Herdr's API that this package serves.
__version__ = "0.9.0"
PROTOCOL = 22


def reported_version() -> str:
    """Some clients accept only the one version that they were written for."""
    return os.environ.get("HERDR_REPORT_VERSION") or __version__
