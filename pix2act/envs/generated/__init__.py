"""Generated pages in real CSS frameworks and procedural themes."""
