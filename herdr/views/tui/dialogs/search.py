"""Searching every pane's history."""

import re
from functools import partial

from herdr.model import Refused
from herdr.protocol.methods.output import PaneSearch, SearchHit, SearchResult
from herdr.views.tui import ink, roster
from herdr.views.tui.copy_mode import CopyMode
from herdr.views.tui.dialogs.picker import Choice, Picker, heading
from herdr.views.tui.spans import Span, Spans
from herdr.views.tui.ui import Ui

_PAUSE_SECONDS = 0.1
_MOST_HITS = 300
_LEAD_CHARACTERS = 24
_HIT = ink.Ink("yellow", bold=True)


class SearchDialog(Picker):
    """Literal, and case-sensitive only with a capital, like the search of copy mode."""

    width = 110
    height = 30
    verb = "go"
    nothing = ""
    placeholder = "text in any pane"
    always_typing = True
    key_hints = (("↑↓", "move"),)

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui, "search panes")
        self._searched = ""
        self._result = SearchResult([], False)

    def query_changed(self) -> None:
        self.ui.after("search", _PAUSE_SECONDS, self._search)

    def choose(self) -> None:
        if self._searched == self.query:
            super().choose()

    def choices(self) -> list[Choice]:
        state, choices, listed = self.ui.state, [], None
        for hit in self._result.matches:
            if pane := state.panes.get(hit.pane_id):
                if listed != pane.id:
                    listed, name = pane.id, roster.pane_name(self.ui, pane)
                    place = state.workspaces[pane.workspace].title, roster.tab_name(state, pane)
                    choices.append(heading(" · ".join(filter(None, (*place, name)))))
                key = hit.pane_id, hit.line
                choices.append(Choice(self._excerpt(hit.text), (), key, partial(self._go, hit)))
        return choices

    def filter_note(self) -> Spans:
        count = f"{len(self._result.matches)}{'+' * self._result.truncated} found "
        return [(ink.SOFT, count)] if self._searched else ()

    def _pattern(self, query: str) -> str:
        return "(?i)" * (query == query.lower()) + re.escape(query)

    def _search(self) -> None:
        query = self.query

        def found(result: SearchResult | Refused) -> None:
            if isinstance(result, Refused):
                self.ui.complain(result)
            elif query == self.query:
                self._searched, self._result = query, result
                self.ui.refresh()

        if query:
            self.ui.link.request(PaneSearch(self._pattern(query), limit=_MOST_HITS), found)
        else:
            found(SearchResult([], False))

    def _excerpt(self, line: str) -> list[Span]:
        match = re.search(self._pattern(self._searched), line)
        start, end = match.span() if match else (0, 0)
        lead = line[:start].lstrip()
        lead = lead if len(lead) <= _LEAD_CHARACTERS else "…" + lead[-_LEAD_CHARACTERS:]
        return [
            (ink.SOFT, f"   {lead}"),
            (_HIT, line[start:end]),
            (ink.SOFT, line[end : end + self.width]),
        ]

    def _go(self, hit: SearchHit) -> None:
        """Open copy mode on the hit, counting from the pane's newest."""
        pattern = re.compile(self._pattern(self._searched))
        later = [
            each
            for each in self._result.matches
            if each.pane_id == hit.pane_id and each.line > hit.line
        ]
        skipped = sum(len(pattern.findall(each.text)) for each in later)
        pane = self.ui.state.panes[hit.pane_id]
        self.ui.focus(pane.id)
        self.ui.enter(mode := CopyMode(self.ui, pane))
        mode.find_nth(self._searched, skipped)
