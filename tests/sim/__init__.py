"""Simulated servers for tests and benchmarks; README.md says what each one covers."""
