"""A grammar that pairs wordings with programmes. Forwards it writes sentences, and backwards it reads them. Private."""
