"""A session with one workspace for each of two panes, of which the first has the focus."""

from herdr.events.tabs import Rect, Stage
from herdr.model import Session
from herdr.model.deciding import NewPane, draft_of
from herdr.model.opening import OpenWorkspace


class Model:
    def __init__(self):
        self.state, self.now = Session(), 1_000_000
        for terminal in ("term1", "term2"):
            self.do(OpenWorkspace(NewPane(terminal, "/"), "place", Stage(Rect(0, 0, 80, 24))))

    def do(self, command):
        self.state = draft_of(self.state, command, self.now).state

    @property
    def agent(self):
        return self.state.panes["w1:p1"].agent
