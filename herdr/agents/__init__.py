"""What we know about each coding agent."""
