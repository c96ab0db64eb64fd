"""A study's statistics and report, on scripted ratings."""
