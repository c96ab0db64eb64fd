"""Networks as systems that describe a table, alone or joined."""
