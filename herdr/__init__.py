"""A terminal workspace manager for coding agents."""

# The level of Herdr's API that this package serves.
__version__ = "0.9.0"
PROTOCOL = 22
