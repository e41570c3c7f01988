"""The commands, as plain data: one file for each first word, written by `herdr.cli.generate`."""

import os

from herdr.client import jsonlines
lazy from herdr.cli.table.shapes import Command

DIRECTORY = os.path.dirname(__file__)
# The group of commands that are spelled like options, such as --version.
OPTIONS = "_options"


def group_of(word: str) -> str:
    return OPTIONS if word.startswith("-") else word


def groups() -> list[str]:
    files = sorted(os.listdir(DIRECTORY))
    return [name.removesuffix(".json") for name in files if name.endswith(".json")]


def load(group: str) -> dict[str, Command]:
    """The group's commands by path; none if there is no such group."""
    if group not in groups():
        return {}
    with open(os.path.join(DIRECTORY, group + ".json"), "rb") as file:
        return jsonlines.decode(file.read())


def offered() -> list[Command]:
    """Every command that help and completion show."""
    commands = [command for group in groups() for command in load(group).values()]
    return [command for command in commands if not command.get("hidden")]
