"""The compact backbone: a small network that computes features only for the non-blank cells of a frame."""

from pix2act.models.compact.backbone import CompactBackbone

__all__ = ["CompactBackbone"]
