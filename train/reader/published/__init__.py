"""Lessons from published data sets."""
