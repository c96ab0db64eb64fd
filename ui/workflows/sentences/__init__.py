"""What pages and commands say and show of sentences."""
