"""Chromium, tabs, input events, a static server and the host policy. Knows no task."""
