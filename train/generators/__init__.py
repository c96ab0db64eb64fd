"""Training DCVED, its selector and the baselines."""
