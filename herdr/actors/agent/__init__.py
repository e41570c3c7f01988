"""The actor of the agent in a pane, and its parts."""
