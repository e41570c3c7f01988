"""Writes the command table and the reference from the declarations.

Run `python -m herdr.cli.generate` in a checkout after changing a method or a command.
"""

import json
from pathlib import Path

from herdr.cli import table
from herdr.cli.derive import derive
from herdr.cli.reference import reference
from herdr.protocol.catalogue import METHODS
from herdr.protocol.command_line import FORMS
from herdr.topics import import_all
lazy from herdr.cli.table.shapes import Command

_TABLE = Path(table.DIRECTORY)
_REFERENCE = _TABLE.parents[2] / "docs" / "cli.md"


def declared_commands() -> list[Command]:
    methods = {name: method.params for name, method in METHODS.items()}
    import_all("herdr.cli.commands")
    found: dict[str, Command] = {}
    for declared, path, positionals, form in FORMS:
        command = derive(declared, path, positionals, form, methods)
        spellings = [command]
        spellings += [{**command, "path": a, "hidden": True} for a in form.get("aliases", ())]
        for each in spellings:
            if found.setdefault(each["path"], each) is not each:
                raise ValueError(f"`herdr {each['path']}` is declared twice")
    return [found[path] for path in sorted(found)]


def generated_files() -> dict[Path, str]:
    every = declared_commands()
    groups: dict[str, dict[str, Command]] = {}
    for command in every:
        groups.setdefault(table.group_of(command["path"].split()[0]), {})[command["path"]] = command
    files = {_TABLE / f"{name}.json": _layout(group, 0) + "\n" for name, group in groups.items()}
    return files | {_REFERENCE: reference(every)}


def _layout(value: object, depth: int) -> str:
    """JSON with a line for each argument and flag, so that a change reads well in a diff."""
    if not isinstance(value, dict) or not value or depth == 3:
        return json.dumps(value, ensure_ascii=False)
    indent = " " * depth
    rows = [
        f"{indent} {json.dumps(key)}: {_layout(each, depth + 1)}" for key, each in value.items()
    ]
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def main() -> None:
    files = generated_files()
    for stale in set(_TABLE.glob("*.json")) - set(files):
        stale.unlink()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
