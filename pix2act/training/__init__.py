"""`pix2act fit`: the Lightning command line, its logging and its checkpoints."""
