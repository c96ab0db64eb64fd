"""The wordings, and what a table lends to them."""
