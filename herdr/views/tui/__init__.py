"""The terminal interface: urwid widgets over the view stream. `launch.py` is the way in."""
