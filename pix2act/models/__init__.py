"""Backbones, and the LightningModules that train them."""
