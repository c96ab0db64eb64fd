"""What every network builds on: its view of a table, the interface of a backbone, tensors and weights."""
