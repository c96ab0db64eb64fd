"""Weak supervision: programme candidates, suites and their order. Private."""
