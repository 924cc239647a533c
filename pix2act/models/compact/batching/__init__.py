"""Converts examples to the compact backbone's batch."""
