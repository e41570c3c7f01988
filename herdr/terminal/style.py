"""Rows as they travel to a view, and what their styles mean.

A `Line` is a tuple of (style, text) runs. It may be shorter than the terminal is wide (the rest
is blank), holds a wide character once, and never holds a control character. A style is a string:
SGR parameters, then a space and a URL if the text is a link. "" is the default look.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from herdr.terminal import pen as pens
from herdr.terminal.memo import Memo

Line = tuple[tuple[str, str], ...]
Colour = int | tuple[int, int, int] | None
"""An index into the user's palette, red, green and blue, or None for the default."""

RESET = "\x1b[0m"


class Style(NamedTuple):
    foreground: Colour
    background: Colour
    underline_colour: Colour
    underline: int
    """0 none, 1 single, 2 double, 3 curly, 4 dotted, 5 dashed."""
    bold: bool
    dim: bool
    italic: bool
    blink: bool
    reverse: bool
    hidden: bool
    strike: bool
    overline: bool
    link: str


def _style_of(pen: int) -> str:
    link = pens.link_of(pen)
    return f"{pens.parameters_of(pen)} {link}" if link else pens.parameters_of(pen)


STYLES = Memo(_style_of, 1 << 19, lambda pen: 64 + pen.bit_length() // 8)
"""A pen's style."""


def _colour(pen: int, shift: int) -> Colour:
    colour = pen >> shift & pens.COLOUR
    if colour & pens.RGB == pens.RGB:
        return colour >> 16 & 255, colour >> 8 & 255, colour & 255
    return colour & 255 if colour else None


@lru_cache(4096)
def decode(style: str) -> Style:
    parameters, _, link = style.partition(" ")
    _, pen = pens.EFFECTS[parameters]
    return Style(
        foreground=_colour(pen, pens.FOREGROUND_SHIFT),
        background=_colour(pen, pens.BACKGROUND_SHIFT),
        underline_colour=_colour(pen, pens.UNDERLINE_COLOUR_SHIFT),
        underline=(pen & pens.UNDERLINE) >> pens.UNDERLINE_SHIFT,
        bold=bool(pen & pens.BOLD),
        dim=bool(pen & pens.DIM),
        italic=bool(pen & pens.ITALIC),
        blink=bool(pen & pens.BLINK),
        reverse=bool(pen & pens.REVERSE),
        hidden=bool(pen & pens.HIDDEN),
        strike=bool(pen & pens.STRIKE),
        overline=bool(pen & pens.OVERLINE),
        link=link,
    )


def sgr(style: str) -> str:
    """The sequence that selects this style's look, whatever came before."""
    parameters = style.partition(" ")[0]
    return f"\x1b[0;{parameters}m" if parameters else RESET


def hyperlink(url: str) -> str:
    """The sequence that starts a link, or ends one if `url` is empty."""
    return f"\x1b]8;;{url}\x1b\\"


def _brackets(style: str) -> tuple[str, str]:
    parameters, _, link = style.partition(" ")
    before, after = (f"\x1b[{parameters}m", RESET) if parameters else ("", "")
    return (hyperlink(link) + before, after + hyperlink("")) if link else (before, after)


_BRACKETS = Memo(_brackets, 1 << 19, lambda style: 64 + len(style))


def to_ansi(line: Iterable[Sequence[str]]) -> str:
    """The line with its escape sequences. It starts from, and returns to, the default look."""
    return "".join([text.join(_BRACKETS[style]) if style else text for style, text in line])


def to_text(line: Iterable[Sequence[str]]) -> str:
    return "".join([text for _, text in line])
