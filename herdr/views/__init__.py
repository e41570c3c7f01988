"""Projections of a session, and the interfaces that show them."""
