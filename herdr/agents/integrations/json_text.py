"""Editing JSON with comments as text, so that everything but the edit stays as it was typed."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

MAX_DEPTH = 100

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_INDENT = re.compile(r"[ \t]*")
_scalar_at = json.JSONDecoder().raw_decode


@dataclass(eq=False)
class Node:
    """A value and its place in the text. An object's member starts at its key."""

    parent: Node | None
    key: str | None
    start: int
    opening: int = 0
    end: int = 0
    comma: int | None = None
    value: object = None
    children: list[Node] = field(default_factory=list)

    def member(self, key: str) -> Node | None:
        """The member that a JSON reader would see: the last of that name."""
        return next((child for child in reversed(self.children) if child.key == key), None)

    def descendants(self) -> Iterator[Node]:
        for child in self.children:
            yield child
            yield from child.descendants()


class JsonText:
    """A document whose root is an object. Raises ValueError for text that is not one."""

    def __init__(self, text: str, trailing_commas: bool) -> None:
        self._trailing_commas = trailing_commas
        self._load(text)

    def find(self, path: Sequence[str]) -> Node | None:
        node, missing = self._descend(path)
        return None if missing else node

    def set_default(self, key: str, value: object) -> None:
        if not self.root.member(key):
            self._insert(self.root, key, value)

    def append(self, path: Sequence[str], value: object) -> None:
        """Add `value` to the array at `path`, creating what is missing on the way."""
        node, missing = self._descend(path)
        expected, noun = (dict, "an object") if missing else (list, "an array")
        if not isinstance(node.value, expected):
            raise ValueError(f"{node.key!r} is not {noun}")
        if not missing:
            return self._insert(node, None, value)
        value = [value]
        for key in reversed(missing[1:]):
            value = {key: value}
        return self._insert(node, missing[0], value)

    def remove(self, node: Node) -> None:
        """Delete a member or item with its comma. Comments around it stay."""
        assert node.parent is not None
        siblings = node.parent.children
        before = self.text[: node.start].rstrip()
        start = len(before)
        gap_start = self._gap_start(node)
        if "//" in self.text[gap_start:start] and self.text[node.end] not in ",\r\n":
            start = node.start  # The line break before the node is what ends that comment.
        cuts = [(start, node.end)]
        if node.comma is not None:
            cuts.append((node.comma, node.comma + 1))
            if "\n" not in self.text[node.comma : self._skip(node.comma + 1)]:
                # The next item shares this line, and takes this one's place on it.
                cuts = [(node.start, node.end), (node.comma, self._skip_blanks(node.comma + 1))]
        elif len(siblings) > 1 and (comma := siblings[-2].comma) is not None:
            cuts.insert(0, (comma, comma + 1))
        text = self.text
        for cut_start, cut_end in reversed(cuts):
            text = text[:cut_start] + text[cut_end:]
        self._load(text)

    def holds_only(self, container: Node, child: Node) -> bool:
        """Whether nothing, not even a comment, is in `container` but `child`."""
        before = self.text[container.opening + 1 : child.start]
        return not (before + self.text[child.end : container.end - 1]).strip(" \t\r\n,")

    def _descend(self, path: Sequence[str]) -> tuple[Node, Sequence[str]]:
        node = self.root
        while path and (child := node.member(path[0])):
            node, path = child, path[1:]
        return node, path

    def _gap_start(self, node: Node) -> int:
        assert node.parent is not None
        index = node.parent.children.index(node)
        return node.parent.children[index - 1].end if index else node.parent.opening

    def _insert(self, container: Node, key: str | None, value: object) -> None:
        text, closing = self.text, container.end - 1
        last = container.children[-1] if container.children else None
        at = len(text[:closing].rstrip())
        inside = text[container.opening : closing]
        one_line = "\n" not in (inside if last else text.strip()) and bool(self.root.children)
        label = "" if key is None else f"{json.dumps(key)}: "
        if one_line:
            piece = " " * bool(last) + label + json.dumps(value, ensure_ascii=False)
        else:
            step = self._indent_at(self.root.children[0].start) if self.root.children else ""
            step = step or "  "
            outer = self._indent_at(container.opening)
            indent = self._indent_at(last.start) if last else outer + step
            piece = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}"
            piece = piece.replace("\n", "\n" + indent)
            if "\n" not in inside:
                piece += "\n" + outer
        if last is None:
            self._load(text[:at] + piece + text[at:])
        elif last.comma is None:
            self._load(f"{text[: last.end]},{text[last.end : at]}{piece}{text[at:]}")
        else:
            self._load(f"{text[:at]}{piece},{text[at:]}")

    def _indent_at(self, position: int) -> str:
        line = self.text.rfind("\n", 0, position) + 1
        return self.text[line : self._skip_blanks(line)]

    def _skip_blanks(self, position: int) -> int:
        blanks = _INDENT.match(self.text, position)
        return blanks.end() if blanks else position

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self.text, position)
        return gap.end() if gap else position

    def _fail(self, message: str, position: int) -> NoReturn:
        raise json.JSONDecodeError(message, self.text, position)

    def _load(self, text: str) -> None:
        self.text = text
        self.root = Node(None, None, self._skip(0))
        self._parse(self.root, self.root.start, 0)
        if self._skip(self.root.end) < len(text):
            self._fail("Extra data", self.root.end)
        if not isinstance(self.root.value, dict):
            self._fail("Expecting an object", self.root.start)

    def _parse(self, node: Node, position: int, depth: int) -> None:
        node.opening = position
        closer = {"{": "}", "[": "]"}.get(self.text[position : position + 1])
        if closer is None:
            node.value, node.end = _scalar_at(self.text, position)
            return
        if depth > MAX_DEPTH:
            self._fail(f"Nested deeper than {MAX_DEPTH} levels", position)
        position = self._skip(position + 1)
        while not self.text.startswith(closer, position):
            if node.children and node.children[-1].comma is None:
                self._fail(f"Expecting ',' or '{closer}'", position)
            child = Node(node, None, position)
            if closer == "}":
                child.key, position = self._parse_key(position)
            self._parse(child, position, depth + 1)
            node.children.append(child)
            position = self._skip(child.end)
            if self.text.startswith(",", position):
                child.comma, position = position, self._skip(position + 1)
        if node.children and node.children[-1].comma and not self._trailing_commas:
            self._fail("Trailing comma", node.children[-1].comma)
        node.end = position + 1
        if closer == "}":
            node.value = {child.key: child.value for child in node.children}
        else:
            node.value = [child.value for child in node.children]

    def _parse_key(self, position: int) -> tuple[str, int]:
        if not self.text.startswith('"', position):
            self._fail("Expecting a name in double quotes", position)
        key, position = _scalar_at(self.text, position)
        position = self._skip(position)
        if not self.text.startswith(":", position):
            self._fail("Expecting ':'", position)
        return key, self._skip(position + 1)
