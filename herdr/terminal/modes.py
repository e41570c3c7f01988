"""The modes that decide how input is encoded for a pane's program."""

from msgspec import Struct


class Modes(Struct, frozen=True, omit_defaults=True):
    application_cursor: bool = False
    application_keypad: bool = False
    bracketed_paste: bool = False
    focus_reports: bool = False
    alternate_scroll: bool = True
    mouse_tracking: int = 0
    """0, 9, 1000, 1002 or 1003."""
    mouse_encoding: int = 0
    """0, 1005, 1006 or 1016."""
    kitty_flags: int = 0
    modify_other_keys: int = 0
    newline_mode: bool = False
