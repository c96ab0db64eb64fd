"""SORTIE's network: the scheduler and the programmer over a backbone, and their symbols."""
