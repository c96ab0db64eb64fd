"""Rows that sum up others."""
