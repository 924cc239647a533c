# Clones a few demonstrations, then trains on the wins of one search round.
out: runs/squares
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone: {class_path: pix2act_squares.backbone.HeatmapBackbone}
    optimization: {algorithm: adamw, learning_rate: 0.01, warmup_steps: 5}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: squares-easy
    demonstrations: 30
    batch_size: 16
    steps_per_epoch: 40
search:
  episodes: 5
  evaluation_episodes: 10
trainer:
  max_epochs: 2
