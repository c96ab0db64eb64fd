"""DCVED's selector and its encoders."""
