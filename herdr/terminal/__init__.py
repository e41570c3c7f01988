"""Terminal emulation and input encoding, without I/O."""
