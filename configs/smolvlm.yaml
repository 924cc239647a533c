# Fine-tunes SmolVLM-256M on click-test with LoRA, on a laptop's CPU. It needs `pip install 'pix2act[vlm]'` and the hub.
out: runs/smolvlm
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone:
      class_path: pix2act.models.vlm.VisionLanguageBackbone
      init_args:
        pretrained: HuggingFaceTB/SmolVLM-256M-Instruct
        image_size: 256  # still enlarges a 160x210 page, with a quarter of the native 512's patches and tokens
        max_text_tokens: 16
    optimization: {algorithm: adamw, learning_rate: 0.001, weight_decay: 0.0, warmup_steps: 20, decay_share: 0.5}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: click-test
    demonstrations: 600
    slips: 0
    batch_size: 8
    steps_per_epoch: 75
    validation_frames: 16
trainer:
  max_epochs: 4
