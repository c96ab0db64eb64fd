"""From findings to a plan, and to its sentences."""
