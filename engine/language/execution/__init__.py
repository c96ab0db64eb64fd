"""Running programmes on a table: their values, their traces, and drawing their free choices."""
