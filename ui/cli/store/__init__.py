"""The commands for what the store holds. Each imports it late, since SQLAlchemy is slow to load."""
