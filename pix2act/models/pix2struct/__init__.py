"""The paper's backbone: transformers' Pix2Struct, which reads a frame as patches and writes an action as text."""

from pix2act.models.pix2struct.backbone import Pix2StructBackbone

__all__ = ["Pix2StructBackbone"]
