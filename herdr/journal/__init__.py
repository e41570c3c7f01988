"""The append-only record of a session."""
