"""Episodes on disk, and the way from there to training batches."""
