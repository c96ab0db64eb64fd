"""The programme language: syntax, operators, execution and traces. Private."""
