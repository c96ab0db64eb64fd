"""From those tokens to templates."""
