"""Session state, and the pure functions that change it."""
