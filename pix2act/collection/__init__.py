"""Fills episode stores: demonstrations, parsing frames, importers and the recorder."""
