"""Weak labels, the editor's options and the queue's suggestions, against gold forms."""
