"""The API as a whole: its schema, and the guide for agents."""

import os
lazy from typing import Annotated

lazy import msgspec

from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.protocol.schema import api_schema


@command("api schema", at_most_one="--json --output")
def schema(
    call: Call,
    json: Annotated[bool, "Print the whole schema"] = False,
    output: Annotated[str | None, "Write the whole schema to this file"] = None,
) -> None:
    """Summarise the JSON Schema of requests, replies and events. Needs no server."""
    document = api_schema()
    text = msgspec.json.format(msgspec.json.encode(document)).decode()
    if json:
        print(text)
    elif output is not None:
        with open(output, "w", encoding="utf-8") as file:
            print(text, file=file)
        print("wrote API schema to", output)
    else:
        print(
            "Herdr API schema",
            f"protocol: {document['protocol']}",
            f"schema_version: {document['schema_version']}",
            f"schemas: {', '.join(sorted(document['schemas']))}",
            "",
            "Use `herdr api schema --json` to print the full schema.",
            "Use `herdr api schema --output PATH` to write it to a file.",
            sep="\n",
        )


@command("--skill")
def skill(call: Call) -> None:
    """Print a guide for an agent that runs inside a pane, in the form of a skill file."""
    with open(os.path.join(os.path.dirname(__file__), "skill.md"), encoding="utf-8") as guide:
        print(guide.read(), end="")
