"""Finding the wordings that cover a sentence's words."""
