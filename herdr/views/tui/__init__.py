"""The terminal interface: urwid widgets over the view stream. `launch.py` is the way in."""

from herdr.views.tui import lean_urwid

lean_urwid.install()
