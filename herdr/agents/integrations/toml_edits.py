"""Registering an integration in TOML settings."""

import re
import tomllib
from dataclasses import dataclass

import tomlkit
from tomlkit.items import Array, InlineTable, Table

from herdr.agents.integrations.edits import Hook, append_lines, is_ours

_ADDED = "added by herdr"
_CHANGED = "was false before herdr"
_DELETED = "# deleted by herdr"


@dataclass(frozen=True)
class TomlHooks:
    """A `hooks` array of tables, written as a block between two marker comments."""

    file: str
    hooks: tuple[Hook, ...]
    marker: str

    def add(self, text: str, script: str) -> str:
        wanted = [
            {"event": hook.event}
            | ({"matcher": hook.matcher} if hook.matcher else {})
            | {"command": hook.command(script, "bash"), "timeout": 10}
            for hook in self.hooks
        ]
        if self._ours(text) == wanted:
            return text
        text = self.remove(text)
        document = tomlkit.parse(text)
        if isinstance(inline := document.get("hooks"), Array):
            inline.extend(wanted)  # TOML allows no [[hooks]] beside `hooks = [...]`.
            return document.as_string()
        tables = tomlkit.dumps({"hooks": wanted})
        return append_lines(text, f"# >>> {self.marker}\n{tables}# <<< {self.marker}\n")

    def remove(self, text: str) -> str:
        self._ours(text)
        # Only our own tables and markers go: the agent may have written between the markers.
        document = tomlkit.parse(re.sub(rf"(?m)^# (>>>|<<<) {self.marker}\r?\n?", "", text))
        entries = document.get("hooks", [])
        for index in reversed(range(len(entries))):
            if is_ours(entries[index]):
                _delete_keeping_comments(entries, index)
        return document.as_string().replace(f"[[hooks]]{_DELETED}\n", "")

    def holds(self, text: str) -> bool:
        return bool(self._ours(text))

    def _ours(self, text: str) -> list[object]:
        entries = tomllib.loads(text).get("hooks", [])
        if not isinstance(entries, list):
            raise ValueError("'hooks' is not an array")
        return [entry for entry in entries if is_ours(entry)]


def _delete_keeping_comments(entries: list[object], index: int) -> None:
    """tomlkit counts the comments that follow a table as part of it, but they are the user's."""
    table = entries[index]
    if isinstance(table, Table) and "#" in table.as_string().rpartition("timeout")[2]:
        table.clear()
        table.trivia.comment_ws, table.trivia.comment = "", _DELETED
    else:
        del entries[index]


@dataclass(frozen=True)
class TomlFeature:
    """`hooks = true` under `[features]`. A comment on the line says what to put back."""

    file: str
    former_name: str

    def add(self, text: str, script: str) -> str:
        before = self._features(text)
        if before.get("hooks") is True and self.former_name not in before:
            return text
        line = f"hooks = true # {_ADDED}\n"
        if "features" not in tomllib.loads(text):
            return append_lines(text, f"[features]\n{line}")
        document = tomlkit.parse(text)
        features = document["features"]
        features.pop(self.former_name, None)
        text = document.as_string()
        if before.get("hooks") is True:
            return text
        # As text where possible: tomlkit drops the comment of a value that it replaces, and adds
        # a key below the comments that introduce the next table.
        if "hooks" in before:
            edited = self._enabled_by(text, r"(hooks *= *)false(?= *(#|$))", f"true # {_CHANGED}")
        else:
            edited = self._enabled_by(text, r"(^\[features\].*\n)", line)
        if edited:
            return edited
        note = _CHANGED if "hooks" in before else _ADDED
        is_inline = isinstance(features, InlineTable)
        features["hooks"] = True if is_inline else tomlkit.item(True).comment(note)
        return document.as_string()

    def _enabled_by(self, text: str, pattern: str, ending: str) -> str | None:
        """Put `ending` after a match's first group, unless it is in a string or another table."""
        for match in re.finditer(pattern, text, re.MULTILINE):
            edited = text[: match.end(1)] + ending + text[match.end() :]
            if self._features(edited).get("hooks") is True:
                return edited
        return None

    def remove(self, text: str) -> str:
        self._features(text)
        text = re.sub(rf"(?m)true # {_CHANGED}(?= *(#|\r?$))", "false", text)
        line = rf"[^\n]*= true # {_ADDED}\r?\n?"
        text = re.sub(rf"(?m)^\[features\]\r?\n{line}(?=\s*(\[|\Z))", "", text)
        return re.sub(rf"(?m)^{line}", "", text)

    def holds(self, text: str) -> bool:
        return self._features(text).get("hooks") is not False

    def _features(self, text: str) -> dict[str, object]:
        features = tomllib.loads(text).get("features", {})
        if not isinstance(features, dict):
            raise ValueError("'features' is not a table")
        return features
