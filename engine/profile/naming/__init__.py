"""What a table, its rows and its columns are called."""
