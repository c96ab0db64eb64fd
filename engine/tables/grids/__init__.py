"""Cells before they have types, the sheet that they came from, and how many there may be."""
