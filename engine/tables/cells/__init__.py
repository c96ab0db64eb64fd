"""One cell as people write it: its number, unit, date or shape."""
