"""Finding the place where an agent takes its prompts, and reading what is typed there."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from wcwidth import clip, width

from herdr.agents.menus import offers_choices
from herdr.agents.patterns import Pattern, compile_pattern

_COLLAPSED_PASTE = compile_pattern(r"(?i)\[(?:paste|image)[^\]]*\]")


class InputLayout(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[input]` table of a rule file."""

    box: tuple[Pattern, ...] = ()
    unless_below: Pattern | None = None
    crop_to: Pattern | None = None
    decoration: Pattern | None = None
    placeholder: Pattern | None = None
    collapsed_paste: Pattern = _COLLAPSED_PASTE
    enter_gap_ms: Annotated[int, Meta(ge=0, le=2000)] = 0
    needs_focus: bool = False

    def __post_init__(self) -> None:
        for pattern in self.box:
            if "text" not in pattern.group_names:
                raise ValueError("a box pattern needs a group named text")


class InputBox(NamedTuple):
    """It covers the rows from `top` up to, not including, `bottom`."""

    top: int
    bottom: int
    text: str


def find_input_box(layout: InputLayout, screen: str) -> InputBox | None:
    """The box that takes input now. One that a menu has been drawn under does not."""
    if layout.crop_to and (edge := layout.crop_to.search(screen)):
        columns = width(edge[0])
        screen = "\n".join(clip(row, 0, columns).rstrip(" ") for row in screen.split("\n"))
    match = next(filter(None, (pattern.search(screen) for pattern in layout.box)), None)
    if match is None:
        return None
    end = match.start("footer") if match.groupdict().get("footer") is not None else match.end()
    below = screen[end:]
    if offers_choices(below.split("\n")) or (
        layout.unless_below and layout.unless_below.search(below)
    ):
        return None
    text = match["text"] or ""
    if layout.decoration:
        text = layout.decoration.blank_out(text)
    return InputBox(
        screen.count("\n", 0, match.start()),
        screen.count("\n", 0, end - 1) + 1,
        "\n".join(row.strip() for row in text.split("\n")),
    )


def draft_in(layout: InputLayout, box: InputBox, faint: Sequence[str] = ()) -> str:
    """What somebody has typed. Placeholders and suggestions, which are drawn `faint`, are not."""
    text = " ".join(box.text.split())
    if layout.placeholder and layout.placeholder.search(text):
        return ""
    # The cursor may be drawn over a suggestion's first character.
    after_cursor = _letters(text[1:])
    suggested = after_cursor and after_cursor in _letters("".join(faint))
    return "" if suggested and not layout.collapsed_paste.search(text) else text


def shows_end_of(layout: InputLayout, box: InputBox, typed: str) -> bool:
    """Whether the box holds `typed` and nothing else. It may have scrolled, or collapsed it."""
    shown = _uncollapsed(layout, box.text)
    if layout.collapsed_paste.search(box.text):
        return shown in _uncollapsed(layout, typed)
    return _letters(typed).endswith(shown) and bool(shown or not _letters(typed))


def shows_part_of(layout: InputLayout, box: InputBox, typed: str) -> bool:
    """Whether each row of the box comes from `typed`, and there is one."""
    rows = [_uncollapsed(layout, row) for row in box.text.split("\n")]
    whole = _letters(typed)
    return any(rows) and all(row in whole for row in rows)


def _uncollapsed(layout: InputLayout, text: str) -> str:
    return _letters(layout.collapsed_paste.blank_out(text))


def _letters(text: str) -> str:
    """What survives wrapping, borders and an agent's own idea of symbols."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
