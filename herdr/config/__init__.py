"""The user's settings, key bindings and themes."""
