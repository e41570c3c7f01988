"""Commands about the rule files."""

import json as json_text
import os
import time
from pathlib import Path
from typing import Annotated, Literal
lazy from http.client import HTTPException
lazy from urllib.error import URLError
lazy from urllib.request import urlopen

from herdr.cli.call import Call, print_json
from herdr.cli.errors import Usage
from herdr.client import HerdrError
from herdr.host.paths import agent_downloads_dir, agent_overrides_dir
from herdr.protocol.command_line import command
lazy from herdr.agents import remote
lazy from herdr.agents.catalog import Catalog
lazy from herdr.agents.detection import Screen
lazy from herdr.agents.explain import explain as explain_screen
lazy from herdr.agents.manifest import MAX_BYTES
lazy from herdr.client.jsonlines import Json
lazy from herdr.host.files import make_private_directory, write_atomically

MAX_SCREEN_BYTES = 4 << 20
FETCH_SECONDS = 15
AsJson = Annotated[bool, "Print JSON"]


def local_catalog() -> Catalog:
    return Catalog(agent_overrides_dir(), agent_downloads_dir())


@command(
    "agent explain",
    "[target]",
    flags={"-v --verbose": ("verbose", True)},
    paths="file",
    output="text",
)
def explain(
    call: Call,
    target: Annotated[str | None, "The agent's name, or the id of its pane"] = None,
    file: Annotated[str | None, "Instead of an agent, a file that holds a screen's text"] = None,
    agent: Annotated[str | None, "With --file: the kind whose rules to use"] = None,
    format: Annotated[Literal["text", "json"], "How to print it"] = "text",
    json: AsJson = False,
    verbose: Annotated[bool, "List every rule"] = False,
) -> None:
    """Show what the rules make of an agent's screen."""
    if target is not None and file is None and agent is None:
        explanation = call.request("agent.explain", {"target": target})["explain"]
    elif target is None and file is not None and agent is not None:
        explanation = _explain_file(file, agent)
    else:
        raise Usage("give either TARGET, or both --file and --agent")
    if json or format == "json":
        print_json(explanation)
    else:
        print(*_summary(explanation), *(_details(explanation) if verbose else ()), sep="\n")


def _explain_file(path: str, label: str) -> Json:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_SCREEN_BYTES + 1)
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise HerdrError("agent_explain_file_read_failed", f"cannot read {path}: {cause}") from None
    if len(text) > MAX_SCREEN_BYTES:
        raise HerdrError("agent_explain_file_read_failed", f"{path} is too large to be a screen")
    rows = "\n".join(row.rstrip(" ") for row in text.split("\n")).rstrip("\n")
    catalog = local_catalog()
    explanation = explain_screen(label, catalog.find(label), Screen(rows and rows + "\n"))
    return explanation | {"warning": explanation["warning"] or catalog.warnings.get(label)}


def _quoted(value: object) -> str:
    return json_text.dumps(value, ensure_ascii=False)


def _present(explanation: Json, *fields: str) -> list[str]:
    return [f"{field}: {explanation[field]}" for field in fields if explanation.get(field)]


def _summary(it: Json) -> list[str]:
    lines = [
        f"agent: {it['agent']}",
        f"state: {it['state']}",
        f"manifest: {it['manifest_source'] or 'none'} {it['manifest_version'] or 'unknown'}",
    ]
    if rule := it["matched_rule"]:
        evidence = next(each for each in it["evaluated_rules"] if each["id"] == rule["id"])
        lines.append(f"rule: {rule['id']} (region={rule['region']} priority={rule['priority']})")
        lines.append(f"evidence: {_quoted(evidence['evidence']['region_preview'])}")
    else:
        lines.append("rule: none")
    lines += [f"status_report: {_quoted(report)}" for report in it.get("status_reports", ())]
    reasons = ("fallback_reason", "screen_detection_skip_reason", "skipped_update_reason")
    return lines + _present(it, *reasons, "hook_source", "warning")


def _details(it: Json) -> list[str]:
    idle, blocker, working, shadowing = (
        _quoted(it[field])
        for field in (
            "visible_idle",
            "visible_blocker",
            "visible_working",
            "local_override_shadowing_remote",
        )
    )
    lines = [
        f"visible: idle={idle} blocker={blocker} working={working}",
        f"cached_remote_version: {it['cached_remote_version'] or 'none'}",
        f"local_override_shadowing_remote: {shadowing}",
        *_present(it, "remote_update_status", "remote_update_error"),
        "evaluated_rules:",
    ]
    for rule in it["evaluated_rules"]:
        seen = rule["evidence"]
        strings = (f"{name}={_quoted(seen[name])}" for name in ("contains", "regex", "line_regex"))
        gates = (f"{name}={seen[f'{name}_count']}" for name in ("all", "any", "not"))
        lines += [
            f"  {'✓' if rule['matched'] else '✗'} {rule['id']} priority={rule['priority']} "
            f"region={rule['region']} state={rule['state']}",
            f"    matchers: {' '.join((*strings, *gates))}",
            f"    region: bytes={seen['region_bytes']} preview={_quoted(seen['region_preview'])}",
        ]
    return lines


@command("server agent-manifests", method="server.agent_manifests", output="text")
def manifests(call: Call, json: AsJson = False) -> None:
    """List the rule file in force for each kind of agent."""
    status = call.request("server.agent_manifests", {})
    if json:
        return call.print_result(status)
    print(f"last check: {status.get('last_check_unix', 'never')}")
    print(f"result: {status.get('last_result', 'not checked')}\n")
    for each in status["manifests"]:
        shadowing, failed = each["local_override_shadowing_remote"], "remote_update_error" in each
        print(
            f"{'!' if shadowing else 'x' if failed else ' '} {each['agent']:9} "
            f"{each['source_kind']:14} active {each.get('active_version', '-'):14} "
            f"remote {each.get('cached_remote_version', '-'):14} "
            f"{each.get('remote_update_result', 'not checked')}"
        )
        for line in _present(each, "remote_update_error", "warning"):
            print(f"  {line}")
    return None


@command("server update-agent-manifests", output="text", with_machine="refused")
def update_manifests(
    call: Call,
    source: Annotated[str | None, "The URL or path of the catalogue's index.toml"] = None,
    json: AsJson = False,
) -> None:
    """Fetch rule files from a catalogue. Each is used unless the bundled one is newer."""
    source = source or os.environ.get(remote.CATALOGUE_VARIABLE)
    if not source:
        raise Usage(f"missing required --source, or {remote.CATALOGUE_VARIABLE}")
    url = source if "://" in source else Path(source).resolve().as_uri()
    call.ping()
    try:
        make_private_directory(agent_downloads_dir())
        remote.update(url, agent_downloads_dir(), int(time.time()), _fetch, write_atomically)
    except (OSError, ValueError) as error:
        raise HerdrError("agent_manifest_update_failed", f"{url}: {error}") from None
    call.request("server.reload_agent_manifests", {})
    manifests(call, json)


def _fetch(url: str) -> bytes:
    try:
        with urlopen(url, timeout=FETCH_SECONDS) as response:
            data: bytes = response.read(MAX_BYTES + 1)
    except URLError as error:
        raise OSError(str(error.reason)) from None
    except HTTPException as error:
        raise OSError(f"the reply is broken: {error!r}") from None
    return data
