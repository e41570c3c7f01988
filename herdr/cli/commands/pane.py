"""Pane commands whose options do not map one to one onto their method's fields."""

import sys
lazy from typing import Annotated, Literal

from herdr.cli.errors import Usage
from herdr.cli.parse import calling_pane
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.client.jsonlines import Json
lazy from herdr.host.quoting import quote_words

# Spelled out, since importing the event types would slow every call.
STATUSES = ("idle", "working", "blocked", "done", "unknown")


@command(
    "pane current",
    method="pane.current",
    flags={"--pane": "caller_pane_id"},
    current="caller_pane_id",
)
def current(call: Call) -> None:
    """Describe the pane that this command runs in; outside any, the focused one."""
    _send_for_caller(call, "caller_pane_id")


@command(
    "pane split",
    "[target_pane_id]",
    method="pane.split",
    flags={"--pane": "target_pane_id"},
    current="target_pane_id",
    omit="workspace_id",
)
def split(call: Call) -> None:
    """Split a pane, with a new shell in the second half.

    With no pane named, it splits the one that this command runs in; outside any, the focused one.
    """
    _send_for_caller(call, "target_pane_id")


def _send_for_caller(call: Call, field: str) -> None:
    if pane_id := calling_pane():
        call.params.setdefault(field, pane_id)
    call.send()


@command("pane swap", method="pane.swap", current="pane_id")
def swap(call: Call) -> None:
    """Swap a pane with its neighbour, or two named panes of one tab."""
    if set(call.params) not in (
        {"direction"},
        {"direction", "pane_id"},
        {"source_pane_id", "target_pane_id"},
    ):
        raise Usage("give either --direction, or both --source-pane and --target-pane")
    call.send()


@command(
    "pane move",
    "pane_id",
    method="pane.move",
    defaults={"focus": True},
    at_least_one="--tab --new-tab --new-workspace",
    at_most_one="--tab --new-tab --new-workspace",
)
def move(
    call: Call,
    tab_id: Annotated[str | None, "Move it into this tab"] = None,
    split: Annotated[Literal["right", "down"] | None, "With --tab: the side it goes on"] = None,
    target_pane_id: Annotated[str | None, "With --tab: the pane to split"] = None,
    ratio: Annotated[float | None, "With --tab: the share that the split pane keeps"] = None,
    new_tab: Annotated[bool, "Move it into a new tab"] = False,
    workspace_id: Annotated[str | None, "With --new-tab: the tab's workspace"] = None,
    new_workspace: Annotated[bool, "Move it into a new workspace"] = False,
    label: Annotated[str | None, "The new tab's or workspace's name"] = None,
    tab_label: Annotated[str | None, "With --new-workspace: its tab's name"] = None,
) -> None:
    """Move a pane, with its process, to another tab. Another workspace gives it a new id."""
    beside = _given(tab_id=tab_id, split=split, target_pane_id=target_pane_id, ratio=ratio)
    fields = beside | _given(workspace_id=workspace_id, label=label, tab_label=tab_label)
    if new_tab:
        kind, allowed = "new_tab", {"workspace_id", "label"}
    elif new_workspace:
        kind, allowed = "new_workspace", {"label", "tab_label"}
    elif split is None:
        raise Usage("missing required --split")
    else:
        kind, allowed = "tab", set(beside)
    for name, flag in call.command["flags"].items():
        if flag["field"] in fields.keys() - allowed:
            raise Usage(f"{name} does not go with --{kind.replace('_', '-')}")
    call.send(destination={"type": kind, **fields})


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


@command(
    "pane rename", "pane_id [label...]", method="pane.rename", flags={"--clear": ("label", None)}
)
def rename(call: Call) -> None:
    """Name a pane, or clear its name."""
    if "label" not in call.params:
        raise Usage("missing required LABEL or --clear")
    call.send()


@command("pane run", "pane_id text...", method="pane.send_input", omit="keys", output="silent")
def run(call: Call) -> None:
    """Type a command line into a pane and press Enter, without waiting for it."""
    call.send(keys=["Enter"])


@command("pane exec", "pane_id -- words", method="pane.exec", omit="command", output="text")
def execute(call: Call, words: Annotated[list[str], "The command"]) -> int:
    """Run a command in a pane's shell, print its output, and exit with its status.

    One word is a command line for the shell, as in `-- 'make && make test'`. Several words are a
    program and its arguments, and reach it as they are.
    """
    result = call.ask(command=words[0] if len(words) == 1 else quote_words(words))
    print(result["output"], end="")
    if result["truncated"]:
        print("herdr: the start of the output is no longer in the pane's history", file=sys.stderr)
    return int(result["exit_code"])


@command(
    "pane wait-output",
    "pane_id",
    method="pane.wait_for_output",
    defaults={"source": "recent"},
    omit="strip_ansi",
    at_least_one="--match --regex",
    at_most_one="--match --regex",
)
def wait_output(
    call: Call,
    match: Annotated[str | None, "Text to find in a line"] = None,
    regex: Annotated[str | None, "A regular expression to find in a line"] = None,
    raw: Annotated[bool, "Accepted and ignored"] = False,
) -> None:
    """Wait for a line that matches: one that is there already, or any that is printed later."""
    kind, value = ("regex", regex) if match is None else ("substring", match)
    call.send(match={"type": kind, "value": value})


@command(
    "pane report-metadata",
    "pane_id",
    method="pane.report_metadata",
    flags={"--clear-token": ("tokens", None)},
    output="silent",
)
def report_metadata(call: Call) -> None:
    """Set or clear a pane's title, agent name, state labels and tokens."""
    given = call.params
    for field in ("source", "applies_to_source"):
        if not given.get(field, "unset").strip():
            raise Usage(f"missing required --{field.replace('_', '-')}: it is blank")
    captions = ("title", "display_agent", "state_labels")
    if any(field in given and f"clear_{field}" in given for field in captions):
        raise Usage("cannot set and clear the same metadata field")
    if not any(field.removeprefix("clear_") in (*captions, "tokens") for field in given):
        raise Usage("missing metadata field to set or clear")
    for status in given.get("state_labels", ()):
        if status.strip().lower() not in STATUSES:
            raise Usage(f"unknown state label: {status} (expected {', '.join(STATUSES)})")
    call.send()


@command("search", "regex", method="pane.search", output="text")
def search(call: Call, json: Annotated[bool, "Print the reply"] = False) -> int:
    """Search the history of every pane, and print `PANE:LINE:TEXT` for each match.

    Like grep, it exits 1 if no line matches.
    """
    result = call.ask()
    if json:
        call.print_result(result)
        return 0
    for hit in result["matches"]:
        print(hit["pane_id"], hit["line"], hit["text"], sep=":")
    if result["truncated"]:
        print("herdr: older matches were left out; raise --limit to see them", file=sys.stderr)
    return 0 if result["matches"] else 1
