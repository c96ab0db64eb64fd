"""From a file's bytes to grids of text. What the grids mean is left to the package above."""
