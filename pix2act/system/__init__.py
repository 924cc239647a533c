"""Atomic files, locks, progress bars, memory and event loops."""
