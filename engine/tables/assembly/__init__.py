"""From a sheet to a table, by the layout, the types, the totals and a person's choices."""
