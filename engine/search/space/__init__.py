"""Where a slot's programme is looked for: the sentence's cues, the table's fields, and the sets of rows."""
