"""Runs an agent on the caller's own Playwright page, with the real clock."""
