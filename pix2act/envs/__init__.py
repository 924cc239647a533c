"""Environments: pages in a real browser, seen as pixels."""
