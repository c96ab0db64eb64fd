"""From a table and a template to the tokens that a language model reads."""
