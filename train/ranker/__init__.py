"""Trains the ranker of `engine.estimating` from sentences that are labelled only true or false."""
