"""Generates instruction examples at load time, from a screen and the labels of its controls."""

from pix2act.data.grounding.generation import generate_example

__all__ = ["generate_example"]
