"""The declarations of every method, a module for each topic. `catalogue.py` gathers them."""
