# The agent that paper-webshop starts from: Pix2Struct-base clones MiniWoB++ with WebShop's 100 buckets per axis,
# for 26,000 updates of 512 frames, without search rounds. It needs a GPU.
# On N devices, divide accumulate_grad_batches and steps_per_epoch by N. docs/pix2struct.md lists what differs.
out: runs/paper-miniwob-100
model:
  class_path: pix2act.models.modules.PolicyModule
  init_args:
    backbone:
      class_path: pix2act.models.pix2struct.Pix2StructBackbone
      init_args:
        pretrained: google/pix2struct-base
        patches: 512
        max_text_tokens: 16
        bf16: true
        activation_checkpointing: false
        earlier_frames: 0
        dropout: 0.0
        z_loss_weight: 1.0e-4
        coordinate_buckets: 100
    optimization:
      algorithm: adafactor
      learning_rate: 0.01
      weight_decay: 0.0
      unscaled_weight_decay: 1.0e-5
      warmup_steps: 1000
      decay: cosine
      decay_share: 1.0
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: paper
    demonstrations: 22000  # scripted, for each of 59 tasks: about the paper's 1.3M
    batch_size: 16
    steps_per_epoch: 64000  # 2,000 updates
    workers: 8
trainer:
  max_epochs: 13
  accumulate_grad_batches: 32
  precision: bf16-mixed
  gradient_clip_val: null  # Adafactor clips its own updates
