"""All systems on one benchmark: training them, writing their outputs, and scoring those and the released ones."""
