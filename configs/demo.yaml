# What `pix2act demo` trains: six tasks from random weights, by cloning and then two search rounds.
out: runs/demo
minutes: 13
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone:
      class_path: pix2act.models.compact.CompactBackbone
      init_args: {width: 128, depth: 3}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: starter
    demonstrations:  # more where words must be matched, and where an episode is a single frame
      {click-button: 1300, click-link: 1800, click-checkboxes: 700, click-tab: 250, drag-box: 250, enter-text: 300}
    batch_size: 16
    steps_per_epoch: 300
    validation_frames: 48
    focus: 5
    shifted_share: 0.3
search:
  first_epoch: 5
  episodes: 12
  evaluation_episodes: 10
  tree: {max_transitions: 60}
trainer:
  max_epochs: 8
