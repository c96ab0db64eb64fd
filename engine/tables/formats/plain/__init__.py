"""Plain text: separated, lined up or printed by a console."""
