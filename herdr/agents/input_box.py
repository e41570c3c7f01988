"""Finding the place where an agent takes its prompts, and reading what is typed there."""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from wcwidth import clip, width

from herdr.agents.menus import offers_choices
from herdr.agents.patterns import Pattern

_COLLAPSED_PASTE = Pattern(
    r"(?i)\[(?:paste|image)[^\]]*\]|[\[(<](?:pasted )?\+?\d+ (?:line|char|byte)[^\])>]*[\])>]"
)
_ECHO_LETTERS = 12
_OPENING_LETTERS, _OPENING_ROWS = 32, 3


class InputLayout(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[input]` table of a rule file."""

    box: tuple[Pattern, ...] = ()
    unless_below: Pattern | None = None
    hints_above: Pattern | None = None
    crop_to: Pattern | None = None
    decoration: Pattern | None = None
    placeholder: Pattern | None = None
    collapsed_paste: Pattern = _COLLAPSED_PASTE
    enter_gap_ms: Annotated[int, Meta(ge=0, le=2000)] = 0
    needs_focus: bool = False
    drawn_while_loading: bool = False
    dialog_guard_ms: Annotated[int, Meta(ge=0, le=5000)] = 0
    turn_end: Pattern | None = None


class InputBox(NamedTuple):
    """It covers the rows from `top` up to, not including, `bottom`."""

    top: int
    bottom: int
    text: str


def find_input_box(layout: InputLayout, screen: str) -> InputBox | None:
    """The box that takes input now. One that a menu has been drawn under does not."""
    screen = cropped(layout, screen)
    match = next(filter(None, (pattern.search(screen) for pattern in layout.box)), None)
    if match is None:
        return None
    end = match.start("footer") if match.groupdict().get("footer") is not None else match.end()
    below = screen[end:]
    if _is_menu(below) or (layout.unless_below and layout.unless_below.search(below)):
        return None
    text = match["text"] or ""
    if layout.decoration:
        text = layout.decoration.blank_out(text)
    return InputBox(
        screen.count("\n", 0, match.start()),
        screen.count("\n", 0, end - 1) + 1,
        "\n".join(row.strip() for row in text.split("\n")),
    )


@lru_cache(maxsize=64)  # A footer stays the same for many frames.
def _is_menu(below: str) -> bool:
    return offers_choices(below.split("\n"))


def without_hints(layout: InputLayout, above_box: str) -> str:
    """The conversation alone, out of the text above the box."""
    text = above_box.rstrip() + "\n"
    hints = layout.hints_above and layout.hints_above.search(text)
    return (text[: hints.start()] if hints else text).rstrip()


def cropped(layout: InputLayout, screen: str) -> str:
    """The screen without a panel at its right."""
    edge = layout.crop_to and layout.crop_to.search(screen)
    if not edge:
        return screen
    columns = width(edge[0])
    return "\n".join(clip(row, 0, columns).rstrip(" ") for row in screen.split("\n"))


def draft_in(layout: InputLayout, box: InputBox, faint: Sequence[str] = ()) -> str:
    """What somebody has typed. Placeholders and suggestions, which are drawn `faint`, are not."""
    text = " ".join(box.text.split())
    if layout.placeholder and layout.placeholder.search(text):
        return ""
    # The cursor may be drawn over a suggestion's first character.
    after_cursor = letters(text[1:])
    suggested = after_cursor and after_cursor in letters("".join(faint))
    return "" if suggested and not layout.collapsed_paste.search(text) else text


def closed_off(prompt: str) -> str:
    """With a space after an `@file` that Enter would complete, or a backslash that escapes it."""
    last_word = prompt.rpartition("\n")[2].rpartition(" ")[2]
    return f"{prompt} " if last_word.startswith("@") or last_word.endswith("\\") else prompt


def shows_end_of(layout: InputLayout, box: InputBox, typed: str) -> bool:
    """Whether the box holds `typed` and nothing else. It may have scrolled, or collapsed it."""
    shown = _uncollapsed(layout, box.text)
    if layout.collapsed_paste.search(box.text):
        return shown in _uncollapsed(layout, typed)
    return letters(typed).endswith(shown) and bool(shown or not letters(typed))


def shows_part_of(layout: InputLayout, box: InputBox, typed: str) -> bool:
    """Whether each row of the box comes from `typed`, and there is one."""
    rows = [_uncollapsed(layout, row) for row in box.text.split("\n")]
    whole = letters(typed)
    return any(rows) and all(row in whole for row in rows)


def below_echo(layout: InputLayout, rows: Sequence[str], typed: str) -> Sequence[str]:
    """The rows after the one that shows the end of `typed`; all of them if none does."""
    end = letters(typed)[-_ECHO_LETTERS:]
    for index in reversed(range(len(rows))):
        row = rows[index]
        wrapped = letters("".join(rows[max(0, index - 1) : index + 1]))
        shown = wrapped.endswith(end) and letters(row) if end else row.endswith(typed.strip())
        if shown or layout.collapsed_paste.search(row):
            return rows[index + 1 :]
    return rows


def mentions(layout: InputLayout, text: str, typed: str) -> bool:
    """Whether the end of `typed`, or a mark that stands for it, is somewhere in `text`."""
    end = letters(typed)[-_ECHO_LETTERS:]
    return end in letters(text) or layout.collapsed_paste.search(text) is not None


def count_echoes(text: str, typed: str) -> int:
    """How often the end of `typed` is in `text`."""
    end = letters(typed)[-_ECHO_LETTERS:]
    return letters(text).count(end) if end else text.count(typed.strip())


def opening_of(prompt: str) -> int | None:
    """A checksum by which to find the prompt's echo. It gives a short prompt away."""
    first_line = next(filter(None, map(letters, prompt.splitlines())), "")
    return zlib.crc32(first_line[:_OPENING_LETTERS].encode()) if first_line else None


def last_echo_of(rows: Sequence[str], opening: int) -> int | None:
    """The row at which a conversation last shows a prompt that opens so."""
    for index in reversed(range(len(rows))):
        unwrapped = accumulate(rows[index : index + _OPENING_ROWS])
        if letters(rows[index]) and opening in map(opening_of, unwrapped):
            return index
    return None


def _uncollapsed(layout: InputLayout, text: str) -> str:
    return letters(layout.collapsed_paste.blank_out(text))


@lru_cache(maxsize=16)  # A long prompt is compared with every frame until it is taken.
def letters(text: str) -> str:
    """What survives wrapping, borders and an agent's own idea of symbols."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
