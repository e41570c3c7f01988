"""The tasks that run a session."""
