"""Measurements for docs/results.md. Each module is a command."""
