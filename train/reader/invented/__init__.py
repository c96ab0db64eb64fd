"""Lessons from the wordings, on invented tables."""
