"""An example pix2act plug-in."""
