"""The operating system and the programs on it."""
