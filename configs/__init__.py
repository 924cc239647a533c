"""The YAML recipes that `pix2act fit -c NAME` finds by name."""
