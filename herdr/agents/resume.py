"""The command line that brings a conversation back."""

import re
from collections.abc import Sequence
from itertools import takewhile

from herdr.agents.catalog import Kind

SESSION = "{session}"
_BRACKETED = re.compile(r"\(.*\)")


def repeatable_options(kind: Kind, arguments: Sequence[str]) -> list[str]:
    """The options that the kind lists, with their values. All else may be a prompt."""
    shapes = {
        name: values
        for names, _, values in (entry.partition(" ") for entry in kind.program.repeatable_options)
        for name in names.split("|")
    }
    kept: list[str] = []
    remaining = list(takewhile(lambda argument: argument != "--", arguments))[::-1]
    while remaining:
        argument = remaining.pop()
        name, inline, _ = argument.partition("=")
        if name not in shapes:
            continue
        if inline or not shapes[name]:
            kept.append(argument)
        elif remaining:
            kept += [argument, remaining.pop()]
            while shapes[name].endswith("...") and remaining and _is_value(remaining[-1]):
                kept.append(remaining.pop())
    return kept


def _is_value(argument: str) -> bool:
    """Whether it goes on a list of values. Several words are more likely a prompt."""
    return not argument.startswith("-") and len(_BRACKETED.sub("", argument).split()) == 1


def resume_argv(kind: Kind, session: str, options: Sequence[str] = ()) -> list[str] | None:
    """None for a kind that cannot be resumed."""
    template = kind.program.resume
    for prefix, special in kind.program.resume_special.items():
        if session.startswith(prefix):
            template, session = special, session.removeprefix(prefix)
    if not template or session.startswith("-"):
        return None
    return [kind.executable, *(part.replace(SESSION, session) for part in template), *options]
