"""One benchmark for all systems: writing their outputs for a data set, and scoring anyone's."""
