"""Words: tokens, templates, and links from a sentence to its table. Private."""
