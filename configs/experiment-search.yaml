# Twenty demonstrations of each of eight new tasks, then search rounds. `--search.episodes 0` gives the control.
out: runs/experiments/searched
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    start_from: shipped
    optimization: {learning_rate: 0.0015, warmup_steps: 20, decay_share: 0.5}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: unseen
    demonstrations: 20
    batch_size: 16
    steps_per_epoch: 200
    validation_share: 0
    search_share: 0.85
    focus: 5
    shifted_share: 0.3
search:
  episodes: 30
  evaluation_episodes: 10
  tree: {simulations: 200, rollout_steps: 12, max_transitions: 60, min_probability: 0.005, first_win: true}
trainer:
  max_epochs: 6
