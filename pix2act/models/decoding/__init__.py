"""Grammar-constrained beam search over a text vocabulary."""
