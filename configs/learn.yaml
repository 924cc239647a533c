# What `pix2act learn` trains. The command adds the task, the data directories and the time.
out: runs/learn
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    start_from: shipped
    optimization: {learning_rate: 0.001, warmup_steps: 20, decay_share: 0.5}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    batch_size: 12
    steps_per_epoch: 40
    validation_share: 0  # there are too few demonstrations to spare any
    search_share: 0.75
    shifted_share: 0.5
search:
  first_epoch: 1
  episodes: 200
  tree: {simulations: 6, rollout_steps: 10, max_transitions: 40}
trainer:
  max_epochs: 8
