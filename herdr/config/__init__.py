"""config.toml: typed settings, key bindings and themes."""

from herdr.config.keymap import Binding, Keymap
from herdr.config.loading import Loaded, load_config
from herdr.config.reading import Diagnostic
from herdr.config.settings import Config
from herdr.config.themes import Theme, resolve_theme

__all__ = [
    "Binding",
    "Config",
    "Diagnostic",
    "Keymap",
    "Loaded",
    "Theme",
    "load_config",
    "resolve_theme",
]
