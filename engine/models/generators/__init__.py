"""Systems that write a sentence word by word, with no programme: DCVED, and the papers' baselines."""
