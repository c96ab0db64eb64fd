"""Columns and tables that the language makes of those that were read."""
