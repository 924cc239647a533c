# The whole loop in about a minute, to see that it runs: demonstrations, cloning, a search round, evaluation.
out: runs/smoke
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone:
      class_path: pix2act.models.compact.CompactBackbone
      init_args: {width: 64, depth: 2}
    optimization: {warmup_steps: 10}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: click-test,click-tab
    demonstrations: 60
    batch_size: 16
    steps_per_epoch: 80
    validation_share: 0.1
search:
  episodes: 4
  evaluation_episodes: 10
  tree: {max_transitions: 40}
trainer:
  max_epochs: 2
