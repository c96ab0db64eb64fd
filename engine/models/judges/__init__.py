"""Entailment models, which say how likely a table is to bear a sentence out."""
