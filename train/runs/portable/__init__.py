"""Runs that hold all they learn from, and travel to another machine and back."""
