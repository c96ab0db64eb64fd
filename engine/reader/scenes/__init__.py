"""What the reader is shown of a table and a sentence."""
