"""Benchmarks, run from outside against real processes: python -m benchmarks [NAME...]."""
