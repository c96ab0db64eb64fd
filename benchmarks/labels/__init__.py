"""The search for weak labels, against gold forms."""
