"""Users' own pages, each described by a task file."""
