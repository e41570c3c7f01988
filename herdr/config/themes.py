"""The [theme] section, and the colours that it comes to."""

from typing import Annotated

from msgspec import Struct, field

from herdr.config.colours import NAMED_COLOURS, parse_colour, read_colour
from herdr.config.palettes import ALIASES, PAIRS, PALETTES
from herdr.config.reading import (
    BadValue,
    Place,
    Section,
    Setting,
    expect,
    folded,
    read_named,
    suggestion,
)
from herdr.terminal.style import Colour
lazy from herdr.config.settings import Config

THEME_NAMES = tuple(PALETTES)


class Theme(Struct, frozen=True):
    """The colours of the interface. They never recolour what is in a pane."""

    name: str
    accent: Colour
    panel_bg: Colour
    active_row_bg: Colour
    selection_bg: Colour
    surface0: Colour
    surface1: Colour
    surface_dim: Colour
    overlay0: Colour
    overlay1: Colour
    text: Colour
    subtext0: Colour
    mauve: Colour
    green: Colour
    yellow: Colour
    red: Colour
    blue: Colour
    teal: Colour
    peach: Colour
    sidebar_bg: Colour = None


TOKENS = Theme.__struct_fields__[1:]


def _read_name(value: object, place: Place) -> str:
    name = folded(expect(value, str)).replace("_", "-")
    if name not in PALETTES and name not in ALIASES:
        fix = suggestion(name, PALETTES) or f"; the themes are {', '.join(PALETTES)}"
        raise BadValue(f"unknown theme{fix}")
    return ALIASES.get(name, name)


def _read_colours(table: object, place: Place) -> dict[str, str]:
    return read_named(table, place, TOKENS, read_colour)


class CustomColours(Section, frozen=True):
    both: Annotated[
        dict[str, str],
        Setting(
            f"Colours that replace the theme's, by token: {', '.join(TOKENS)}.",
            read=_read_colours,
            rest=True,
            example={"accent": "#f5c2e7"},
        ),
    ] = field(default_factory=dict)
    dark: Annotated[
        dict[str, str],
        Setting(
            "The same, on top, while the theme in use is a dark one.",
            read=_read_colours,
            example={"panel_bg": "#11111b"},
        ),
    ] = field(default_factory=dict)
    light: Annotated[
        dict[str, str],
        Setting(
            "The same, on top, while the theme in use is a light one.",
            read=_read_colours,
            example={"panel_bg": "white"},
        ),
    ] = field(default_factory=dict)


class ThemeSettings(Section, frozen=True):
    name: Annotated[str, Setting(f"One of {', '.join(PALETTES)}.", read=_read_name)] = "catppuccin"
    auto_switch: Annotated[bool, Setting("Follow the terminal between light and dark.")] = False
    dark_name: Annotated[
        str | None,
        Setting(
            "For a dark terminal; else the dark twin of name.", read=_read_name, example="nord"
        ),
    ] = None
    light_name: Annotated[
        str | None,
        Setting(
            "For a light terminal; else the light twin of name.",
            read=_read_name,
            example="one-light",
        ),
    ] = None
    custom: CustomColours = CustomColours()


def resolve_theme(config: Config, dark: bool | None = None, name: str | None = None) -> Theme:
    """The colours for a host that is `dark` (None: unknown). `name` previews another theme."""
    settings = config.theme
    if name is None and settings.auto_switch:
        twins = next((pair for pair in PAIRS if settings.name in pair), (settings.name,) * 2)
        light = dark is False
        name = (settings.light_name if light else settings.dark_name) or twins[light]
    else:
        name = name or settings.name
        light = any(name == light_twin for _, light_twin in PAIRS)
    words = (word if word in NAMED_COLOURS else f"#{word}" for word in PALETTES[name].split())
    colours = dict(zip(TOKENS, words, strict=False))
    if config.ui.accent != "cyan":
        colours["accent"] = config.ui.accent
    colours |= settings.custom.both | (settings.custom.light if light else settings.custom.dark)
    return Theme(name, **{token: parse_colour(text) for token, text in colours.items()})
