"""Finds the line of a key in valid TOML, which the parsers do not keep."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator

from herdr.config.reading import KeyPath, folded

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5} | \'\'\'.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
        | \#[^\n]* | [^\s"'\#\[\]{},]+ | [^ \t\r]''',
    re.VERBOSE | re.DOTALL,
)


class KeyLines:
    def __init__(self, text: str) -> None:
        self._lines: dict[KeyPath, int] = {}
        # Each header and assignment, with the numbers of the lines that it takes up.
        self.statements: list[tuple[KeyPath, range]] = []
        table: KeyPath = ()
        repeats = Counter[KeyPath]()
        for statement, line, item_lines in _statements(text):
            path = _path_of(statement)
            if statement.startswith("[["):
                table = path = (*path, repeats[path])
                repeats[path[:-1]] += 1
            elif statement.startswith("["):
                table = path
            else:
                path = table + path
            self.statements.append((path, range(line, line + statement.count("\n"))))
            for length in range(1, len(path) + 1):
                self._lines.setdefault(path[:length], line)
            self._lines.update({(*path, at): item for at, item in enumerate(item_lines)})

    def line_of(self, path: KeyPath) -> int | None:
        """The line of a key, or of the nearest thing that holds it."""
        path = tuple(folded(step) if isinstance(step, str) else step for step in path)
        holders = (path[:length] for length in range(len(path), 0, -1))
        return next((self._lines[holder] for holder in holders if holder in self._lines), None)


def _statements(text: str) -> Iterator[tuple[str, int, list[int]]]:
    """Each header or assignment, with its line and the lines of its array's items."""
    line, depth, start, first_line, before = 1, 0, None, 1, ""
    items: list[int] = []
    text += "\n"
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token == "\n" and depth == 0 and start is not None:
            yield text[start : found.end()], first_line, items
            start, items = None, []
        elif token[0] not in "#\n":
            if start is None:
                start, first_line = found.start(), line
            if depth == 1 and before in ("[", ","):
                items.append(line)
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            before = token
        line += token.count("\n")


def _path_of(statement: str) -> KeyPath:
    path: list[str] = []
    value = tomllib.loads(statement)
    while isinstance(value, dict) and len(value) == 1:
        ((name, value),) = value.items()
        path.append(folded(name))
    return tuple(path)
