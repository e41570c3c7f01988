"""The status entries of the tab bar, and the template of the window title."""

import re
import string
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from herdr.config.reading import BadValue, Place, Section, Setting, choice, expect

TITLE_FIELDS = ("hostname", "workspace", "tab", "pane", "terminal_title")
_MAX_TITLE = 200


def _read_time_format(value: object, place: Place) -> str:
    text: str = expect(value, str)
    for directive in re.findall(r"%[-_0^]?(.?)", text):
        if not directive or directive not in "aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYZ%":
            raise BadValue(f"%{directive} is not a supported strftime directive")
    return text


class StatusEntry(Section, frozen=True):
    type: Literal["zoom", "hostname", "text", "datetime", "command"]
    text: str = ""
    format: Annotated[str, Setting("For strftime.", read=_read_time_format)] = "%H:%M"
    command: str = ""
    interval_seconds: Annotated[
        int, Setting("Between runs.", low=1, high=31_536_000, vital=True)
    ] = 5
    timeout_seconds: Annotated[int, Setting("For one run.", low=1, high=3600, vital=True)] = 2

    def checked(self, place: Place) -> Self:
        if self.type in ("text", "command") and not getattr(self, self.type).strip():
            raise BadValue(f"an entry of this type needs `{self.type}`")
        return self


def read_title(value: object, place: Place) -> str:
    """A bad template reads as "", which leaves the title alone."""
    return "".join(place.attempt(_checked_title, value))


def _checked_title(value: object, place: Place) -> str:
    try:
        parts = list(string.Formatter().parse(expect(value, str)))
    except BadValue:
        raise
    except ValueError:
        raise BadValue("a brace is not matched; write {{ or }} for the brace itself") from None
    template = ""
    for literal, name, spec, conversion in parts:
        if spec or conversion:
            raise BadValue(f"write {{{name}}} with nothing after the name")
        template += literal.replace("{", "{{").replace("}", "}}")
        template += "" if name is None else f"{{{choice(name, TITLE_FIELDS)}}}"
    return template


def render_title(template: str, values: Mapping[str, str | None]) -> str:
    """Fill `ui.window_title`. The result holds no control characters."""
    title = template.format_map({name: values.get(name) or "" for name in TITLE_FIELDS})
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "", title)[:_MAX_TITLE]
