"""Helpers that several files of end-to-end tests, and some benchmarks, share."""
