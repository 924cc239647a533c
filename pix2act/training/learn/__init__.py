"""Training an agent for one task file."""
