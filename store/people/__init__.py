"""The owner and annotators: their secrets, their links, and what they have typed and not sent."""
