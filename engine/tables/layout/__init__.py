"""From a sheet to a table: where it lies, its header, its outline and its totals, under a person's choices."""
