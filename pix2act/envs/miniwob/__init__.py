"""MiniWoB++, from the `miniwob` package's pages."""
