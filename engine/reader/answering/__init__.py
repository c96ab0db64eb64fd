"""From a point to its programmes, and to what the table answers."""
