"""Pre-trained vision-language models from transformers, which read a frame as an image and write an action as text."""

from pix2act.models.vlm.backbone import VisionLanguageBackbone

__all__ = ["VisionLanguageBackbone"]
