"""Renders real and generated pages as labeled screens. See docs/corpus.md."""
