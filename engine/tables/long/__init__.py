"""Long tables, held in Arrow's arrays. Only values are found here: what they mean is decided as for a short table."""
