"""Defaults that signatures show. This module imports nothing, so the command line's help stays fast."""

MIN_PROBABILITY = 0.3  # below a tie between two correct actions, and above a guess among four
SETTLE_SECONDS = 1.0  # the virtual time of a step in training
