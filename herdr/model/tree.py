"""Operations on a tab's tree of splits."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from herdr.events.tabs import Node, Split

# From the root: False takes a split's first child, True its second.
Path = tuple[bool, ...]

MIN_RATIO, MAX_RATIO = 0.1, 0.9


def clamp_ratio(ratio: float) -> float:
    # Rounded, so that steps of 0.05 come back to where they started.
    return round(min(MAX_RATIO, max(MIN_RATIO, ratio)), 6)


def leaves(node: Node) -> list[str]:
    found, pending = [], [node]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            found.append(node)
        else:
            pending += (node.second, node.first)
    return found


def path_to(node: Node, pane: str) -> Path | None:
    if isinstance(node, str):
        return () if node == pane else None
    for side, child in ((False, node.first), (True, node.second)):
        path = path_to(child, pane)
        if path is not None:
            return (side, *path)
    return None


def node_at(node: Node, path: Sequence[bool]) -> Node | None:
    for side in path:
        if isinstance(node, str):
            return None
        node = node.second if side else node.first
    return node


def substitute(node: Node, replacements: Mapping[str, Node]) -> Node:
    if isinstance(node, str):
        return replacements.get(node, node)
    first, second = substitute(node.first, replacements), substitute(node.second, replacements)
    return Split(node.direction, node.ratio, first, second)


def remove(node: Node, pane: str) -> Node | None:
    """The tree without `pane`, whose sibling takes its room."""
    if isinstance(node, str):
        return None if node == pane else node
    first, second = remove(node.first, pane), remove(node.second, pane)
    if first is None or second is None:
        return first or second
    return Split(node.direction, node.ratio, first, second)


def with_ratio(node: Node, path: Sequence[bool], ratio: float) -> Node:
    assert isinstance(node, Split)
    if not path:
        return replace(node, ratio=clamp_ratio(ratio))
    if path[0]:
        return replace(node, second=with_ratio(node.second, path[1:], ratio))
    return replace(node, first=with_ratio(node.first, path[1:], ratio))
