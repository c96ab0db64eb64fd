"""Runs, models and data sets, for their pages and their commands."""
