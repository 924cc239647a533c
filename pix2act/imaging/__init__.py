"""Decoding screenshots, and drawing on them."""
