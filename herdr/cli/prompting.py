"""Asking the person at the terminal."""

import sys


def confirm(question: str) -> bool:
    """The answer is no unless there is a terminal and the person says yes."""
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
