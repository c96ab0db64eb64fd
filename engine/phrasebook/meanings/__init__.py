"""From a wording to its programmes and its claim."""
