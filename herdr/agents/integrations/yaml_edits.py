"""Registering an integration in YAML settings. PyYAML locates the place; the edit is textual."""

import json
from dataclasses import dataclass

import yaml

from herdr.agents.integrations.edits import append_lines

_Step = tuple[yaml.Node, yaml.Node]


@dataclass(frozen=True)
class YamlListItem:
    """`item` in the list at `path`."""

    file: str
    path: tuple[str, ...]
    item: str

    def add(self, text: str, script: str) -> str:
        if self.holds(text):
            return text
        steps = self._descend(text)
        missing = self.path[len(steps) :]
        if not steps and not text.lstrip().startswith("{"):
            return append_lines(text, self._block(missing, 0))
        key, node = steps[-1] if steps else (None, _compose(text))
        assert node is not None
        start, end = node.start_mark.index, node.end_mark.index
        is_null = node.tag.endswith(":null")
        if not is_null and not isinstance(node, yaml.MappingNode if missing else yaml.SequenceNode):
            kind = "mapping" if missing else "list"
            raise ValueError(f"{'.'.join(self.path[: len(steps)])!r} is not a {kind}")
        if is_null and start < end:
            return text[:start] + json.dumps(self._nested(missing)) + text[end:]
        if key is None or getattr(node, "flow_style", False):
            at = text.index("{" if missing else "[", start) + 1
            piece = json.dumps(self._nested(missing))[1:-1] if missing else self.item
            return text[:at] + piece + (", " if node.value else "") + text[at:]
        below_key = text.find("\n", key.end_mark.index) + 1 or len(text)
        indent = key.start_mark.column + 2 if is_null else node.start_mark.column
        return append_lines(text[:below_key], self._block(missing, indent)) + text[below_key:]

    def remove(self, text: str) -> str:
        while (node := self._find(text)) is not None:
            start, end = node.start_mark.index, node.end_mark.index
            steps = self._descend(text)
            if getattr(steps[-1][1], "flow_style", False):
                before, after = text[:start], text[end:]
                if after.lstrip().startswith(","):
                    after = after.lstrip()[1:].lstrip(" ")
                elif before.rstrip().endswith(","):
                    before = before.rstrip()[:-1]
                text = before + after
                continue
            first_line = text.rfind("\n", 0, text.rindex("-", 0, start)) + 1
            for key, container in reversed(steps):
                key_line = text.rfind("\n", 0, key.start_mark.index) + 1
                if len(container.value) > 1 or "#" in text[key_line:first_line]:
                    break
                first_line = key_line
            text = text[:first_line] + text[text.find("\n", end) + 1 or len(text) :]
        return text

    def holds(self, text: str) -> bool:
        return self._find(text) is not None

    def _find(self, text: str) -> yaml.Node | None:
        steps = self._descend(text)
        if len(steps) < len(self.path) or not isinstance(steps[-1][1], yaml.SequenceNode):
            return None
        return next((node for node in steps[-1][1].value if node.value == self.item), None)

    def _descend(self, text: str) -> list[_Step]:
        """The key and value of each part of the path that exists."""
        node = _compose(text)
        steps: list[_Step] = []
        for name in self.path:
            pairs = node.value if isinstance(node, yaml.MappingNode) else []
            step = next((pair for pair in reversed(pairs) if pair[0].value == name), None)
            if step is None:
                break
            key, node = step
            if (
                node.start_mark.index < key.end_mark.index
                or text[node.start_mark.index :][:1] == "&"
            ):
                raise ValueError(f"{name!r} is shared through an anchor; add {self.item} by hand")
            steps.append(step)
        return steps

    def _nested(self, keys: tuple[str, ...]) -> object:
        return {keys[0]: self._nested(keys[1:])} if keys else [self.item]

    def _block(self, keys: tuple[str, ...], indent: int) -> str:
        lines = [*(f"{key}:" for key in keys), f"- {self.item}"]
        return "".join(f"{' ' * (indent + 2 * depth)}{line}\n" for depth, line in enumerate(lines))


def _compose(text: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from error
    return root
