"""Generated sentences, whose programmes and orders are exact."""
