"""The words, fields and layers that generators and selectors share."""
