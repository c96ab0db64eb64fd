"""Filling templates with a trained network."""
