"""The parts of a screen that a rule can look at."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from herdr.agents.input_box import InputBox
from herdr.agents.menus import ends_at_prompt, is_empty_prompt

MAX_TITLE = 256
MAX_COUNT = 65535

Rows = Sequence[str]


class Scene(NamedTuple):
    rows: Rows
    title: str
    progress: str
    box: InputBox | None


def _is_rule(row: str) -> bool:
    return row.strip() in ("─", "──") or row.lstrip().startswith("───")


def _is_prompt(row: str) -> bool:
    return row == "›" or row.startswith("› ")


def _is_block(row: str) -> bool:
    return row.startswith(("•", "■", "✗", "✓"))


def _where(test: Callable[[str], object], rows: Rows) -> list[int]:
    return [index for index, row in enumerate(rows) if test(row)]


def _after_last(test: Callable[[str], bool], rows: Rows) -> Rows:
    return rows[max(_where(test, rows), default=-1) + 1 :]


def _last_non_empty(rows: Rows, count: int) -> Rows:
    filled = _where(str.strip, rows)[-count:] if count else []
    return rows[filled[0] : filled[-1] + 1] if filled else []


def _first_non_empty(rows: Rows, count: int) -> Rows:
    return rows[: max(_where(str.strip, rows)[:count], default=-1) + 1]


def _between_last_rules(scene: Scene) -> Rows:
    rules = _where(_is_rule, scene.rows)
    return scene.rows[rules[-2] + 1 : rules[-1]] if len(rules) > 1 else []


def _above_last_rules(scene: Scene) -> Rows:
    rules = _where(_is_rule, scene.rows)
    return scene.rows[: rules[-2]] if len(rules) > 1 else scene.rows


def _current_prompt(rows: Rows) -> int | None:
    prompts = _where(_is_prompt, rows)
    return prompts[-1] if prompts and not _where(_is_block, rows[prompts[-1] :]) else None


def _from_current_block(scene: Scene) -> Rows:
    blocks = _where(_is_block, scene.rows[: _current_prompt(scene.rows) or 0])
    return scene.rows[blocks[-1] :] if blocks else []


def _below_input(scene: Scene, count: int) -> Rows:
    below = scene.rows[scene.box.bottom :] if scene.box else scene.rows
    return _last_non_empty(_after_last(is_empty_prompt, below), count)


def _above_input(scene: Scene, count: int) -> Rows:
    if scene.box:
        return _last_non_empty(scene.rows[: scene.box.top], count)
    return _last_non_empty(scene.rows[:-1] if ends_at_prompt(scene.rows) else scene.rows, count)


_SIGNALS: dict[str, Callable[[Scene], str]] = {
    "osc_title": lambda scene: scene.title[:MAX_TITLE],
    "osc_progress": lambda scene: scene.progress,
}
_FIXED: dict[str, Callable[[Scene], Rows]] = {
    "whole_recent": lambda scene: scene.rows,
    "after_last_horizontal_rule": lambda scene: _after_last(_is_rule, scene.rows),
    "prompt_box_body": _between_last_rules,
    "above_prompt_box": _above_last_rules,
    "last_non_empty_above_prompt_box": lambda scene: _last_non_empty(_above_last_rules(scene), 1),
    "after_last_prompt_marker": lambda scene: _after_last(_is_prompt, scene.rows),
    "before_current_prompt_marker": lambda scene: scene.rows[: _current_prompt(scene.rows)],
    "whole_recent_without_current_prompt_marker": lambda scene: (
        scene.rows if _current_prompt(scene.rows) is None else []
    ),
    "current_prompt_block_marker": lambda scene: _from_current_block(scene)[:1],
    "after_current_prompt_block_marker": _from_current_block,
    "input_box": lambda scene: scene.rows[scene.box.top : scene.box.bottom] if scene.box else [],
}
_COUNTED: dict[str, Callable[[Scene, int], Rows]] = {
    "bottom_lines": lambda scene, count: scene.rows[max(0, len(scene.rows) - count) :],
    "bottom_non_empty_lines": lambda scene, count: _last_non_empty(scene.rows, count),
    "top_non_empty_lines": lambda scene, count: _first_non_empty(scene.rows, count),
    "above_input": _above_input,
    "below_input": _below_input,
}


@cache
def region_reader(name: str) -> Callable[[Scene], str]:
    """Raises ValueError for a name that is no region."""
    name = name.strip()
    if name in _SIGNALS:
        return _SIGNALS[name]
    if name in _FIXED:
        return partial(_text, _FIXED[name])
    counted = re.fullmatch(r"(\w+)\((\d{1,9})\)", name)
    if counted is None or counted[1] not in _COUNTED:
        raise ValueError(f"unknown region {name!r}")
    select, count = _COUNTED[counted[1]], int(counted[2])
    if not 1 <= count <= MAX_COUNT:
        raise ValueError(f"the count in {name} must be from 1 to {MAX_COUNT}")
    return partial(_text, lambda scene: select(scene, count))


def _text(select: Callable[[Scene], Rows], scene: Scene) -> str:
    return "".join([row + "\n" for row in select(scene)])
