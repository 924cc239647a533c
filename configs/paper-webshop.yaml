# Shaw et al. (2023) on WebShop: the MiniWoB++ agent clones people for 10,000 updates of 32 frames. It needs a GPU.
# First run `pix2act fit -c paper-miniwob-100`, and import the human trajectories as docs/webshop.md shows.
# On N devices, divide accumulate_grad_batches and steps_per_epoch by N.
out: runs/paper-webshop
model:
  class_path: pix2act.models.modules.PolicyModule
  init_args:
    start_from: runs/paper-miniwob-100/agent
    backbone:
      class_path: pix2act.models.pix2struct.Pix2StructBackbone
      init_args:
        pretrained: google/pix2struct-base
        patches: 4096
        max_text_tokens: 128
        bf16: true
        activation_checkpointing: true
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
    folders: [runs/webshop-people]
    batch_size: 2
    steps_per_epoch: 16000  # 1,000 updates
    workers: 8
trainer:
  max_epochs: 10
  accumulate_grad_batches: 16
  precision: bf16-mixed
  gradient_clip_val: null  # Adafactor clips its own updates
