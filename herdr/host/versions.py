"""Comparing programs' version numbers."""


def is_older(version: str, than: str) -> bool:
    """Both are whole numbers joined by dots."""
    return [int(part) for part in version.split(".")] < [int(part) for part in than.split(".")]
