# The compact agent on WebShop, from the shipped weights. For real products: --data.tasks webshop:FOLDER
# Add `--search.episodes 30` for two search rounds.
out: runs/webshop
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    start_from: shipped
    optimization: {learning_rate: 0.002, warmup_steps: 30, decay_share: 0.6}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: webshop
    demonstrations: 400
    slips: 0.05
    batch_size: 12
    steps_per_epoch: 100
    validation_frames: 24
    focus: 4
    search_share: 0.1
    shifted_share: 0.3
search:
  first_epoch: 5
  minutes: 4
  tree: {max_transitions: 40}
trainer:
  max_epochs: 8
