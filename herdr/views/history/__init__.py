"""Projections of the journal's past. They block, and work the same on a stopped session."""
