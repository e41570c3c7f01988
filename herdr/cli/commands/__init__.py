"""Commands with logic of their own: one module for each topic, found by the generator."""
