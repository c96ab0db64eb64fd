"""Whether two programmes behave alike, judged on tables that are altered where they look."""
