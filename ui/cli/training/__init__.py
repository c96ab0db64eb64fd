"""The commands for runs, models, data sets and scores."""
