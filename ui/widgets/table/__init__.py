"""The open table: where it comes from, and how it is read."""
