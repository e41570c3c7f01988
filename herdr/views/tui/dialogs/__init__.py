"""Dialogs: one at a time, over everything else, with the keys and the mouse."""
