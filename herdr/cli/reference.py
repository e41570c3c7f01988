"""The command reference, docs/cli.md."""

import itertools

from herdr.cli import options, table
from herdr.cli.help import argument_rows, is_shown, option_rows, usage
lazy from herdr.cli.table.shapes import Command

_INTRODUCTION = """\
# Command reference

<!-- Written by `python -m herdr.cli.generate`. Change the declarations, not this page. -->

`herdr` alone starts the session if needed and attaches. [Scripting](scripting.md) covers output,
exit statuses and quoting. These options choose the session that a command acts on:
"""
_OUTPUTS = {"json": "prints the reply", "raw": "prints the text alone", "silent": "prints nothing"}


def reference(commands: list[Command]) -> str:
    blocks = [_INTRODUCTION.rstrip(), _table(list(options.HELP.items()))]
    for group, members in itertools.groupby(filter(is_shown, commands), _heading):
        blocks.append(f"## {group}")
        for command in members:
            blocks += _entry(command)
    return "\n\n".join(blocks) + "\n"


def _heading(command: Command) -> str:
    group = table.group_of(command["path"].split()[0])
    return "Information" if group == table.OPTIONS else group


def _entry(command: Command) -> list[str]:
    blocks = [f"### herdr {command['path']}", f"```\n{usage(command)}\n```"]
    blocks += command["help"].split("\n")
    if "method" in command:
        output = _OUTPUTS.get(command["output"])
        blocks.append(" and ".join(filter(None, [f"Calls `{command['method']}`", output])) + ".")
    if rows := argument_rows(command) + option_rows(command):
        blocks.append(_table(rows))
    return blocks


def _table(rows: list[tuple[str, str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in (f"`{a}`", b)) for a, b in rows]
    return "\n".join(f"| {line} |" for line in ["Argument | Meaning", "--- | ---", *lines])
