"""The herdr command."""
