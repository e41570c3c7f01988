"""The looks of the interface, by theme token, and the escape sequences that they come to."""

import re
from collections.abc import Hashable

import urwid
from msgspec import Struct

from herdr.config.colours import NAMED_COLOURS, Colour, parse_colour
from herdr.config.themes import TOKENS, Theme
from herdr.terminal import pen


class Ink(Struct, frozen=True, cache_hash=True):
    """A colour is a theme token, "contrast" (for text on a colour) or as config.toml writes one.

    What is left out shows through from the widgets around.
    """

    fg: str | None = None
    bg: str | None = None
    bold: bool = False
    dim: bool = False
    reverse: bool = False


TEXT = Ink("text")
STRONG = Ink("text", bold=True)
SOFT = Ink("subtext0")
FAINT = Ink("overlay0")
HEADING = Ink("overlay1", bold=True)
RULE = Ink("surface1")
ACCENT = Ink("accent")
KEY = Ink("accent", bold=True)
ERROR = Ink("red")
PANEL = Ink("text", "panel_bg")
BADGE = Ink("contrast", "accent", bold=True)
WARNING = Ink("contrast", "yellow", bold=True)
BUTTON = Ink("text", "surface0")
ACTIVE_ROW = Ink(bg="active_row_bg")
SELECTED_ROW = Ink(bg="selection_bg")

_RGB = re.compile(r"\b([34]8);2;(\d+);(\d+);(\d+)")


def style_of(look: Hashable, theme: Theme) -> str:
    """A widget's attribute as a pane's style: SGR parameters, then perhaps a space and a link."""
    if isinstance(look, urwid.LayeredAttr):
        layers = [style_of(layer, theme).partition(" ") for layer in reversed(look.layers)]
        # Merged, because terminals ignore a sequence with too many parameters.
        _, merged = pen.EFFECTS[";".join(layer[0] for layer in layers if layer[0])]
        return f"{pen.parameters_of(merged)} {max(layer[2] for layer in layers)}".rstrip()
    if not isinstance(look, Ink):
        return look if isinstance(look, str) else ""
    codes = [code for code, on in (("1", look.bold), ("2", look.dim), ("7", look.reverse)) if on]
    for base, name in ((30, look.fg), (40, look.bg)):
        if name:
            codes.append(_colour_code(base, _colour(name, theme)))
    return ";".join(codes)


def within_256_colours(parameters: str) -> str:
    def nearest(rgb: re.Match[str]) -> str:
        colour = spelled((int(rgb[2]), int(rgb[3]), int(rgb[4])))
        return f"{rgb[1]};5;{urwid.AttrSpec(colour, 'default', 256).foreground_number}"

    return _RGB.sub(nearest, parameters)


def spelled(colour: Colour) -> str:
    """For an `Ink` of a colour that is not the current theme's."""
    if isinstance(colour, tuple):
        return "#" + bytes(colour).hex()
    return next(name for name, value in NAMED_COLOURS.items() if value == colour)


def _colour(name: str, theme: Theme) -> Colour:
    if name == "contrast":
        return 0 if theme.panel_bg is None else theme.panel_bg
    return getattr(theme, name) if name in TOKENS else parse_colour(name)


def _colour_code(base: int, colour: Colour) -> str:
    if colour is None:
        return str(base + 9)
    if isinstance(colour, int):
        return str(base + colour % 8 + colour // 8 * 60)
    return f"{base + 8};2;{colour[0]};{colour[1]};{colour[2]}"
