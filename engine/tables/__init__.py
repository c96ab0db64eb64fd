"""Files in, typed tables out. Private."""
