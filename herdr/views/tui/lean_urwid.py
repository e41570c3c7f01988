"""Loads urwid a class at a time, when each is first named.

`import urwid` brings every widget, asyncio, two screens and a terminal emulator. We use a dozen
classes, and the rest would be a quarter of the time to attach.
"""

import importlib
import importlib.util
import sys
from functools import partial
from types import ModuleType

# The packages whose `__init__` imports everything below it.
_PACKAGES = ("urwid", "urwid.display", "urwid.widget")
_EXPORTS = {
    "urwid.canvas": ("Canvas", "CanvasOverlay", "CompositeCanvas"),
    "urwid.command_map": ("CommandMap",),
    "urwid.display.common": ("AttrSpec",),
    "urwid.signals": ("connect_signal",),
    "urwid.util": ("LayeredAttr", "set_encoding"),
    "urwid.widget.attr_map": ("AttrMap",),
    "urwid.widget.columns": ("Columns",),
    "urwid.widget.constants": ("Sizing",),
    "urwid.widget.divider": ("Divider",),
    "urwid.widget.edit": ("Edit",),
    "urwid.widget.filler": ("Filler",),
    "urwid.widget.frame": ("Frame",),
    "urwid.widget.line_box": ("LineBox",),
    "urwid.widget.list_walker": ("SimpleFocusListWalker",),
    "urwid.widget.listbox": ("ListBox",),
    "urwid.widget.padding": ("Padding",),
    "urwid.widget.pile": ("Pile",),
    "urwid.widget.text": ("Text",),
    "urwid.widget.widget": ("Widget", "WidgetWrap"),
    "urwid.widget.widget_decoration": ("WidgetPlaceholder",),
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}


def install() -> None:
    """Register the packages without running them. Any name not listed here runs its package."""
    if "urwid" in sys.modules:
        return
    for name in _PACKAGES:
        spec = importlib.util.find_spec(name)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        package = sys.modules[name] = importlib.util.module_from_spec(spec)
        vars(package)["__getattr__"] = partial(_load, package)


def _load(package: ModuleType, name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    submodule = f"{package.__name__}.{name}"
    if name in _HOMES:
        vars(package)[name] = getattr(importlib.import_module(_HOMES[name]), name)
    elif importlib.util.find_spec(submodule):
        vars(package)[name] = importlib.import_module(submodule)
    else:
        del vars(package)["__getattr__"]
        importlib.reload(package)
    return getattr(package, name)
