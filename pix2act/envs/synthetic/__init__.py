"""Generated pages: the task families `practice` and `letters`."""
