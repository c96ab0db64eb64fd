"""Quoting the cells of a table with wholes and sections."""
