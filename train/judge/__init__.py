"""Training the entailment judge on TabFact."""
