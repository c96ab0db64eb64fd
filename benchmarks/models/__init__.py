"""What the trained models do, learn and cost."""
