"""Registering an integration in an agent's own settings: the interface, and its JSON form.

Every edit maps text to text, and raises ValueError for text that it cannot edit safely.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from herdr.agents.integrations.json_text import JsonText, Node

# Herdr's own installs match too, from any version and any home directory.
_OUR_COMMAND = re.compile(
    r"""(?:(?:ba)?sh )?(?:'.*|".*|\S*)herdr-agent-(?:state|session)\.sh['"]?(?: \w+)?"""
)
TUI_PLUGIN = "./herdr-tui-session.js"


class Edit(Protocol):
    @property
    def file(self) -> str:
        """The file's name in the agent's directory."""

    def add(self, text: str, script: str) -> str:
        """Register the hook script at the path `script`, replacing older registrations."""

    def remove(self, text: str) -> str:
        """Take out whatever any version of herdr has put in."""

    def holds(self, text: str) -> bool:
        """Whether the text has what the integration needs in order to run."""


@dataclass(frozen=True)
class Hook:
    """One of an agent's events, and what the hook script reports when it fires."""

    event: str
    action: str = "session"
    matcher: str | None = None

    def command(self, script: str, shell: str) -> str:
        quoted = script.replace("'", "'\"'\"'")
        return f"{shell} '{quoted}' {self.action}".rstrip()


def is_ours(entry: object) -> bool:
    if isinstance(entry, Mapping):
        command = entry.get("command") or entry.get("bash")
        return isinstance(command, str) and bool(_OUR_COMMAND.fullmatch(command))
    return entry == TUI_PLUGIN


def append_lines(text: str, lines: str) -> str:
    return text + ("\n" if text and not text.endswith("\n") else "") + lines


def _our_entries(document: JsonText) -> list[Node]:
    return [n for n in document.root.descendants() if n.key is None and is_ours(n.value)]


def _with_wrappers(document: JsonText, node: Node) -> Node:
    """The outermost node that exists only to hold `node`."""
    while (parent := node.parent) and parent.parent and document.holds_only(parent, node):
        is_matcher_group = parent.key == "hooks" and parent.parent is not document.root
        node = parent.parent if is_matcher_group else parent
    return node


@dataclass(frozen=True)
class JsonHooks:
    """One entry per hook, in the array at `under` + the event's name."""

    file: str
    hooks: tuple[Hook, ...]
    entry: Callable[[str], object]
    """Makes an entry from the hook's command line."""
    under: tuple[str, ...] = ("hooks",)
    grouped: bool = False
    """Whether entries are wrapped as `{matcher, hooks: [entry]}`."""
    defaults: Mapping[str, object] = field(default_factory=dict)
    shell: str = "bash"

    def add(self, text: str, script: str) -> str:
        wanted = [((*self.under, hook.event), self._item(hook, script)) for hook in self.hooks]
        document = self._parse(text)
        if len(_our_entries(document)) == len(wanted) and all(
            (array := document.find(path)) and any(n.value == item for n in array.children)
            for path, item in wanted
        ):
            return text
        document = self._parse(self.remove(text))
        for key, value in self.defaults.items():
            document.set_default(key, value)
        for path, item in wanted:
            document.append(path, item)
        return document.text

    def remove(self, text: str) -> str:
        document = self._parse(text)
        while entries := _our_entries(document):
            document.remove(_with_wrappers(document, entries[-1]))
        return document.text if text.strip() else text

    def holds(self, text: str) -> bool:
        return not self.hooks or bool(_our_entries(self._parse(text)))

    def _parse(self, text: str) -> JsonText:
        return JsonText(text if text.strip() else "{}\n", self.file.endswith(".jsonc"))

    def _item(self, hook: Hook, script: str) -> object:
        entry = self.entry(hook.command(script, self.shell))
        if not self.grouped:
            return entry
        return ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [entry]}
