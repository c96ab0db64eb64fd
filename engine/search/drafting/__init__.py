"""Drafts of programmes in floating point, with a module for each kind of figure."""
