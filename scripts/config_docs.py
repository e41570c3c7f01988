"""Rewrites the generated tables of docs/configuration.md and docs/keys.md."""

import re
from pathlib import Path

from herdr.config.actions import ACTIONS
from herdr.config.defaults import tables

DOCS = Path(__file__).parent.parent / "docs"
START, END = "<!-- written by scripts/config_docs.py -->", "<!-- end -->"


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def settings():
    parts, inert = [], []
    for name, entries in tables():
        rows = [
            [
                f"`{e.name}`",
                f"unset; such as `{e.value}`" if e.is_example else f"`{e.value}`",
                e.doc,
            ]
            for e in entries
            if not e.inert
        ]
        inert += [[f"`{name}.{e.name}`", e.inert] for e in entries if e.inert]
        title = f"`[{name}]`" if name else "Top level"
        parts.append(f"### {title}\n\n{table(['Key', 'Default', 'Effect'], rows)}")
    parts.append(f"### Accepted, with no effect\n\n{table(['Key', 'Why'], inert)}")
    return "\n".join(parts)


def actions():
    rows = [
        [a.group, f"`{a.name}`", f"`{a.default}`" if a.default else "unbound", a.doc]
        for a in ACTIONS.values()
    ]
    return table(["Group", "Action", "Default", "Effect"], rows)


def current_pages():
    """Each page's path, and its text with fresh tables."""
    for name, generated in (("configuration.md", settings()), ("keys.md", actions())):
        head, _, tail = re.split(f"{START}|{END}", (DOCS / name).read_text("utf-8"))
        yield DOCS / name, f"{head}{START}\n\n{generated}\n{END}{tail}"


if __name__ == "__main__":
    for path, text in current_pages():
        path.write_text(text, "utf-8")
