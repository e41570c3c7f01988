"""The settings in force: the server's config.toml, with this machine's share of a remote one."""

from typing import NamedTuple

from msgspec.structs import replace

from herdr.config.keymap import Keymap
from herdr.config.loading import load_config
from herdr.config.settings import Config
from herdr.config.themes import Theme, resolve_theme
from herdr.host.paths import config_file
from herdr.protocol import stream


class Remote(NamedTuple):
    """The session is on another machine."""

    machine: str
    local_keys: bool


class Preferences:
    def __init__(self, remote: Remote | None) -> None:
        self.remote = remote
        self.config = Config()
        self.keymap = Keymap(self.config.keys)
        self.banner = ""
        self.host_is_dark: bool | None = None
        self.loaded: Config | None = None
        self._themes: dict[tuple[bool | None, str | None], Theme] = {}

    def load(self, settings: stream.Settings) -> None:
        loaded = load_config(settings.path, self.loaded, text=settings.text)
        self.config = self.loaded = loaded.config
        self._themes.clear()
        self.keymap, self.banner = loaded.keymap, loaded.banner
        if self.remote:
            local = load_config(config_file()).config
            self.config = replace(self.config, ui=replace(self.config.ui, sound=local.ui.sound))
            # The server's sound files are not here, which is no fault of its config.
            if all(each.path[:2] == ("ui", "sound") for each in loaded.diagnostics):
                self.banner = ""
            if self.remote.local_keys:
                self.keymap = Keymap(replace(local.keys, command=()))

    def theme(self, preview: str | None = None) -> Theme:
        key = self.host_is_dark, preview
        if key not in self._themes:
            self._themes[key] = resolve_theme(self.config, *key)
        return self._themes[key]
