"""A command's words to its fields, by the table.

This is not argparse, which takes longer to import than a whole call may, and which cannot read
`agent prompt reviewer --wait` as the text "--wait".
"""

import os

from herdr.cli.errors import Failure, Usage
lazy from herdr.cli.help import did_you_mean
lazy from herdr.cli.table.shapes import Argument, Command, Flag, Positional
lazy from herdr.client.jsonlines import Json

_MOST_DIGITS = 20  # of a 64-bit number


def parse(command: Command, words: list[str]) -> Json:
    """The fields that `words` give, over the command's defaults. Raises Usage."""
    return _Parser(command, words).run()


def calling_pane() -> str | None:
    return os.environ.get("HERDR_PANE_ID", "").strip() or None


def absolute(path: str) -> str:
    """`path` as the caller means it: the server has another directory, and may have no `~`."""
    try:
        return os.path.abspath(os.path.expanduser(path))
    except FileNotFoundError:
        raise Failure(f"herdr: {path} is relative to a directory that has been deleted") from None


class _Parser:
    def __init__(self, command: Command, words: list[str]) -> None:
        self._command = command
        self._unread = words[::-1]
        self._slots = list(command["positionals"])
        self._values: Json = {}
        self._seen: set[str] = set()
        self._escaped = False

    def run(self) -> Json:
        while self._unread:
            self._read(self._unread.pop())
        values = self._command["defaults"] | self._values
        self._check(values)
        return values

    def _read(self, word: str) -> None:
        slot = self._slots[0] if self._slots else None
        if slot and self._escaped:
            self._fill(slot, word)
        elif word == "--" and "after_dashes" in self._command:
            self._values[self._command["after_dashes"]] = self._take_rest()
        elif word == "--" and (self._unread or not (slot and slot["literal"])):
            self._escaped = True
        elif slot and slot["literal"] and not (slot["optional"] and self._is_whole_flag(word)):
            self._fill(slot, word)
        elif word.startswith("--") or word in self._command["flags"]:
            self._read_flag(word)
        elif word.startswith("-") and (not slot or slot["field"].endswith("pane_id")):
            raise self._unknown_option(word)
        elif slot:
            self._fill(slot, word)
        else:
            raise Usage(f"unexpected argument: {word}")

    def _unknown_option(self, word: str) -> Usage:
        hint = did_you_mean(word.partition("=")[0], self._command["flags"])
        return Usage(f"unknown option: {word}{hint}")

    def _is_whole_flag(self, word: str) -> bool:
        return word in self._command["flags"] and not self._unread

    def _take_rest(self) -> list[str]:
        rest, self._unread = self._unread[::-1], []
        return rest

    def _fill(self, slot: Positional, word: str) -> None:
        field = slot["field"]
        argument = self._command["arguments"][field]
        words = [word, *self._take_rest()] if slot["many"] and slot["literal"] else [word]
        if argument["shape"] == "one":
            words = [" ".join(words)]
        for each in words:
            self._seen.add(argument["placeholder"])
            self._store(field, argument["placeholder"], each)
        if not slot["many"]:
            del self._slots[0]

    def _read_flag(self, word: str) -> None:
        name, equals, attached = word.partition("=")
        flag = self._command["flags"].get(name)
        if flag is None:
            if word == "--json" and self._command["output"] == "json":
                return
            raise self._unknown_option(word)
        self._seen.add(name)
        if flag["action"] in ("set", "negate", "current"):
            if equals:
                raise Usage(f"{name} takes no value")
            self._values[flag["field"]] = _preset(flag)
            return
        if not (equals or self._unread):
            raise Usage(f"missing value for {name}")
        text = attached if equals else self._unread.pop()
        if flag["action"] == "clear":
            self._values.setdefault(flag["field"], {})[text] = None
        else:
            self._store(flag["field"], name, text)

    def _store(self, field: str, name: str, text: str) -> None:
        argument = self._command["arguments"][field]
        if argument["shape"] == "map":
            key, equals, value = text.partition("=")
            if not (key and equals):
                raise Usage(f"invalid value for {name}: {text} (must use KEY=VALUE)")
            self._values.setdefault(field, {})[key] = value
        elif argument["shape"] == "list":
            self._values.setdefault(field, []).append(_convert(argument, name, text))
        else:
            self._values[field] = _convert(argument, name, text)

    def _check(self, values: Json) -> None:
        command = self._command
        for field, argument in command["arguments"].items():
            if argument.get("required") and values.get(field, []) == []:
                names = [name for name, flag in command["flags"].items() if flag["field"] == field]
                raise Usage(f"missing required {' or '.join(names) or argument['placeholder']}")
        for group in command.get("at_most_one", ()):
            if len(clashing := [name for name in group if name in self._seen]) > 1:
                raise Usage(f"{' and '.join(clashing)} are mutually exclusive")
        needed = command.get("at_least_one")
        if needed and self._seen.isdisjoint(needed):
            raise Usage(f"missing required {' or '.join(needed)}")


def _preset(flag: Flag) -> object:
    if flag["action"] != "current":
        return flag.get("value", False)
    if pane_id := calling_pane():
        return pane_id
    raise Usage("--current requires HERDR_PANE_ID, which is set inside a pane")


def _convert(argument: Argument, name: str, text: str) -> object:
    if choices := argument.get("choices"):
        for choice in choices:
            if choice.replace("_", "-") == text.replace("_", "-"):
                return choice
        expected = ", ".join(choices).replace("_", "-")
    elif argument["type"] == "integer":
        if text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS:
            return int(text)
        expected = "a whole number, zero or more"
    elif argument["type"] == "number":
        expected = "a finite number"
        try:
            if abs(number := float(text)) < float("inf"):
                return number
        except ValueError:
            pass
    else:
        return absolute(text) if argument["type"] == "path" else text
    raise Usage(f"invalid value for {name}: {text} (expected {expected})")
