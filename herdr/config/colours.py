"""Colours as people write them."""

import re

from herdr.config.reading import BadValue, Place, expect, folded, suggestion
from herdr.terminal.style import Colour as Colour

_ANSI = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "gray")
NAMED_COLOURS: dict[str, Colour] = {
    **dict.fromkeys(("reset", "default", "none", "transparent")),
    **{name: index for index, name in enumerate(_ANSI)},
    **{f"light{name}": index for index, name in enumerate(_ANSI[1:7], start=9)},
    "purple": 5,
    "grey": 7,
    "darkgray": 8,
    "darkgrey": 8,
    "white": 15,
}


def parse_colour(text: str) -> Colour:
    name = folded(text).replace("_", "")
    if name in NAMED_COLOURS:
        return NAMED_COLOURS[name]
    if re.fullmatch("#[0-9a-f]{3}", name):
        name = "#" + "".join(digit * 2 for digit in name[1:])
    if re.fullmatch("#[0-9a-f]{6}", name):
        return int(name[1:3], 16), int(name[3:5], 16), int(name[5:], 16)
    if parts := re.fullmatch(r"rgb\((\d{1,3}),(\d{1,3}),(\d{1,3})\)", name):
        red, green, blue = map(int, parts.groups())
        if max(red, green, blue) <= 255:
            return red, green, blue
    bare_hex = re.fullmatch("[0-9a-f]{3}|[0-9a-f]{6}", name)
    fix = f" (did you mean #{name}?)" if bare_hex else suggestion(name, NAMED_COLOURS)
    raise BadValue(f"expected #rrggbb, #rgb, rgb(r,g,b) up to 255, or a colour's name{fix}")


def read_colour(value: object, place: Place) -> str:
    """The text of a colour that `parse_colour` accepts."""
    text: str = expect(value, str)
    parse_colour(text)
    return text
