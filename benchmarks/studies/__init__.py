"""A study's statistics, on scripted ratings."""
