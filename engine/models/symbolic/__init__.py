"""SORTIE's network: the scheduler and the programmer over a backbone, their symbols, and filling templates."""
