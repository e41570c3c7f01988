"""The durable log of a session's events. `docs/journal-format.md` describes the files."""
