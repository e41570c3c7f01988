"""What the terminal says about itself, kept for the programs in panes to ask about."""

from herdr.protocol import stream
from herdr.terminal.decoder import HostCellSize, HostColour, HostScheme
from herdr.terminal.keys import Focus
from herdr.views.link import Link
from herdr.views.tui.tty import Tty

Report = Focus | HostColour | HostScheme | HostCellSize


class HostReports:
    def __init__(self, link: Link, tty: Tty) -> None:
        self._link = link
        self._tty = tty
        self._latest: dict[object, Report] = {}

    @property
    def dark(self) -> bool | None:
        """By the terminal's own word, else by its background."""
        scheme, background = self._latest.get(HostScheme), self._latest.get("background")
        if isinstance(scheme, HostScheme):
            return scheme.dark
        if isinstance(background, HostColour):
            red, green, blue = background.rgb
            return 0.299 * red + 0.587 * green + 0.114 * blue < 128
        return None

    def take(self, report: Report) -> None:
        if isinstance(report, HostScheme) and self._latest.get(HostScheme, report) != report:
            self._tty.ask_colours()
        self._latest[report.slot if isinstance(report, HostColour) else type(report)] = report
        self._link.declare(stream.HostReports(tuple(self._latest.values())))
