"""Usage lines and help pages, from the table."""

import difflib
import sys
import textwrap
lazy from collections.abc import Iterable

from herdr.cli import options, table
from herdr.cli.errors import Usage
lazy from herdr.cli.table.shapes import Argument, Command, Flag

_WIDTH = 100
_INTRODUCTION = """\
herdr: a terminal workspace manager for coding agents

Usage: herdr [OPTIONS]            start the session if needed, and attach
       herdr [OPTIONS] COMMAND    control a session; `herdr COMMAND --help` says more
"""


def explain(path: str, following: str, commands: dict[str, Command]) -> int:
    """Answer a command line that stops short of a command, or asks for help."""
    below = [c for name, c in commands.items() if name.startswith(path + " ") and is_shown(c)]
    if following in ("-h", "--help"):
        print(_page(path, commands.get(path), below), end="")
        return 0
    if not path:
        kind = "option" if following.startswith("-") else "command"
        hint = _near_commands(following)
        raise Usage(f"unknown {kind}: {following}{hint}\nrun 'herdr --help' for usage")
    if following not in ("", "help"):
        hint = did_you_mean(following, [each["path"].split()[len(path.split())] for each in below])
        print(f"unknown command: {path} {following}{hint}", file=sys.stderr)
    listed = [commands[path], *below] if path in commands else below
    print(f"herdr {path} commands:", *map(usage, listed), sep="\n  ", file=sys.stderr)
    return 0 if following == "help" else 2


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A line to add to an error, if `word` looks like a slip for one that is known."""
    return "".join(
        f"\ndid you mean {near}?" for near in difflib.get_close_matches(word, list(known), 1, 0.7)
    )


def _near_commands(word: str) -> str:
    paths = [command["path"] for command in table.offered()]
    if in_groups := [path for path in paths if path.split()[1:] == [word]]:
        return f"\ndid you mean {' or '.join(in_groups)}?"
    return did_you_mean(word, [name.split()[0] for name in (*paths, *options.HELP)])


def is_shown(command: Command) -> bool:
    return not command.get("hidden")


def summary(command: Command) -> str:
    """The first sentence of the command's help."""
    return command["help"].split("\n")[0].split(". ")[0].removesuffix(".")


def spoken(values: list[str]) -> list[str]:
    """Choices as people type them."""
    return [value.replace("_", "-") for value in values]


def possible_values(argument: Argument) -> list[str]:
    return spoken(argument.get("choices", [])) or argument.get("suggestions", [])


def usage(command: Command) -> str:
    arguments = command["arguments"]
    parts = ["herdr", command["path"]]
    for slot in command["positionals"]:
        name = _placeholder(arguments[slot["field"]]) + "..." * slot["many"]
        parts.append(f"[{name}]" if slot["optional"] else name)
    positional = {slot["field"] for slot in command["positionals"]}
    for names, flag in spellings(command):
        argument = arguments[flag["field"]]
        part = f"{names[0]} {_value(flag, argument)}".strip()
        others = [each for each in command["flags"].values() if each["field"] == flag["field"]]
        needed = argument.get("required") and all(each["action"] == "value" for each in others)
        part = part if needed and flag["field"] not in positional else f"[{part}]"
        parts.append(part + "..." * (argument["shape"] != "one"))
    if field := command.get("after_dashes"):
        rest = f"-- {arguments[field]['placeholder']}..."
        parts.append(rest if arguments[field].get("required") else f"[{rest}]")
    return " ".join(parts)


def spellings(command: Command) -> list[tuple[list[str], Flag]]:
    """Each flag once, with all of its names."""
    flags = command["flags"]
    groups = [([name for name in flags if flags[name] == flag], flag) for flag in flags.values()]
    return [group for name, group in zip(flags, groups, strict=True) if group[0][0] == name]


def argument_rows(command: Command) -> list[tuple[str, str]]:
    fields = [slot["field"] for slot in command["positionals"]]
    fields += filter(None, [command.get("after_dashes")])
    arguments = [command["arguments"][field] for field in fields]
    return [(argument["placeholder"], _describe(argument)) for argument in arguments]


def option_rows(command: Command) -> list[tuple[str, str]]:
    rows = []
    for names, flag in spellings(command):
        argument = command["arguments"][flag["field"]]
        value = argument["placeholder"] if flag["action"] == "value" else _value(flag, argument)
        rows.append((f"{', '.join(names)} {value}".strip(), flag_help(flag, argument)))
    return rows


def flag_help(flag: Flag, argument: Argument) -> str:
    if flag["action"] == "current":
        return "The pane that this command runs in."
    if flag["action"] == "clear":
        return "Delete this key."
    if flag["action"] == "negate":
        return f"Do not {argument['help'][0].lower()}{argument['help'][1:]}."
    if flag["action"] == "value" or flag["value"] is True:
        return _describe(argument)
    if flag["value"] is False:
        return f"The opposite of --{flag['field']}."
    if flag["value"] is None:
        return f"Clear the {flag['field']}."
    return f"Use the {flag['field']} `{flag['value']}`."


def _describe(argument: Argument) -> str:
    notes = [argument["help"].removesuffix(".") + "." if argument["help"] else ""]
    if "default" in argument:
        notes.append(f"[default: {str(argument['default']).lower().replace('_', '-')}]")
    if values := possible_values(argument):
        notes.append(f"[possible values: {', '.join(values)}]")
    return " ".join(filter(None, notes))


def _placeholder(argument: Argument) -> str:
    return "|".join(spoken(argument.get("choices", []))) or argument["placeholder"]


def _value(flag: Flag, argument: Argument) -> str:
    return {"value": _placeholder(argument), "clear": "KEY"}.get(flag["action"], "")


def _page(path: str, command: Command | None, below: list[Command]) -> str:
    if not path:
        return _overview()
    subcommands = [(each["path"].removeprefix(path + " "), summary(each)) for each in below]
    if command is None:
        return f"Usage: herdr {path} COMMAND\n" + _section("Commands", subcommands)
    paragraphs = [textwrap.fill(text, _WIDTH) for text in command["help"].split("\n")]
    return (
        "\n\n".join([*paragraphs, f"Usage: {usage(command)}\n"])
        + _section("Commands", subcommands)
        + _section("Arguments", argument_rows(command))
        + _section("Options", option_rows(command))
    )


def _overview() -> str:
    by_first_word: dict[str, list[Command]] = {}
    for command in table.offered():
        by_first_word.setdefault(command["path"].split()[0], []).append(command)
    rows = [(word, group_summary(commands)) for word, commands in by_first_word.items()]
    commands = [row for row in rows if not row[0].startswith("-")]
    flags = [*options.HELP.items(), *(row for row in rows if row not in commands)]
    return _INTRODUCTION + _section("Commands", commands) + _section("Options", flags)


def group_summary(commands: list[Command], depth: int = 1) -> str:
    """What the commands that share their first `depth` words are for."""
    paths = [command["path"].split() for command in commands]
    own = [summary(c) for c, path in zip(commands, paths, strict=True) if len(path) == depth]
    words = ", ".join(dict.fromkeys(path[depth] for path in paths if len(path) > depth))
    return "; or ".join(filter(None, [*own, words]))


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    if not rows:
        return ""
    column = max(len(name) for name, _ in rows) + 4
    lines = []
    for name, text in rows:
        # Programs read the list of possible values, so it stays on one line.
        text, marker, values = text.partition("[possible values:")
        wrapped = textwrap.wrap(text, max(_WIDTH - column, 40), break_on_hyphens=False)
        wrapped += [marker + values] if marker else []
        lines.append(f"  {name}".ljust(column) + f"\n{' ' * column}".join(wrapped))
    return f"\n{title}:\n" + "".join(line.rstrip() + "\n" for line in lines)
