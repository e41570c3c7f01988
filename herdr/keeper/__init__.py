"""The process that holds a session's panes."""
