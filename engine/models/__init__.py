"""SORTIE's networks and their folders. Private."""
