"""[ui.toast] and [ui.sound]: how an agent that finished or needs you is announced."""

import os
from typing import Annotated, Literal, get_args

from msgspec import field

from herdr.config.reading import (
    BadValue,
    Place,
    Section,
    Setting,
    choice,
    choice_reader,
    expect,
    folded,
    read_named,
)

Corner = Literal["bottom-right", "bottom-left", "top-right", "top-left"]
Delivery = Literal["off", "herdr", "terminal", "system"]

_SOUND_ALIASES = {"open_code": "opencode", "github_copilot": "copilot"}


class ToastBox(Section, frozen=True):
    position: Annotated[Corner, Setting("Where the interface's own toasts show.")] = "bottom-right"


class ClipboardToast(Section, frozen=True):
    enabled: Annotated[bool, Setting("Show a notice after copying.")] = True
    position: Annotated[
        Literal["bottom-center", "top-center", Corner], Setting("Where that notice shows.")
    ] = "bottom-center"


class Toast(Section, frozen=True):
    delivery: Annotated[
        Delivery,
        Setting(
            "Who shows notifications: this interface, your terminal or the desktop.",
            read=choice_reader(get_args(Delivery), {True: "herdr", False: "off"}),
            aliases=("enabled",),
        ),
    ] = "off"
    delay_seconds: Annotated[
        int, Setting("Notify only if the state still holds after this long.", high=3600)
    ] = 1
    herdr: ToastBox = ToastBox()
    clipboard: ClipboardToast = ClipboardToast()


def _read_sound_file(value: object, place: Place) -> str:
    path = os.path.join(place.directory, os.path.expanduser(expect(value, str)))
    if not os.path.isfile(path):
        raise BadValue(f"there is no file {path} (a relative path starts at the config file)")
    return path


def _read_sound_agents(table: object, place: Place) -> dict[str, str]:
    names = [*place.agent_kinds, *_SOUND_ALIASES] if place.agent_kinds else []
    read = read_named(table, place, names, lambda v, _: choice(v, ("default", "on", "off")))
    return {_SOUND_ALIASES.get(name, name): value for name, value in read.items()}


def _sound_file(doc: str, example: str) -> Setting:
    return Setting(doc, read=_read_sound_file, example=example)


class Sound(Section, frozen=True):
    enabled: Annotated[bool, Setting("Play sounds. HERDR_DISABLE_SOUND also mutes them.")] = True
    path: Annotated[
        str | None, _sound_file("A file for both sounds, relative to this one.", "ding.mp3")
    ] = None
    done_path: Annotated[str | None, _sound_file("For an agent that finished.", "done.mp3")] = None
    request_path: Annotated[
        str | None, _sound_file("For an agent that needs you.", "request.mp3")
    ] = None
    agents: Annotated[
        dict[str, str],
        Setting(
            "By kind of agent: default, on or off. Only droid is off by default.",
            read=_read_sound_agents,
            example={"codex": "off"},
        ),
    ] = field(default_factory=dict)

    def plays_for(self, kind: str | None) -> bool:
        return (
            self.enabled
            and self.agents.get(folded(kind or ""), "off" if kind == "droid" else "on") != "off"
        )

    def file_for(self, sound: Literal["done", "request"]) -> str | None:
        """The absolute path of the user's own file for a sound, if there is one."""
        return (self.done_path if sound == "done" else self.request_path) or self.path
