# One training stage on the paper's 59 tasks and the generated pages, from the shipped weights.
# scripts/collect-miniwob.sh collects the data. Raise `minutes` for a longer stage.
out: runs/miniwob
minutes: 60
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    start_from: shipped
    optimization: {learning_rate: 0.0011, weight_decay: 0.03, decay_share: 0.9}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: [data/miniwob/episodes, data/miniwob/openings]
    batch_size: 32
    steps_per_epoch: 100
    validation_share: 0.005
    validation_frames: 1
    task_weights:  # more for reading and reckoning; less where the demonstrator's pixel is hard to hit and hardly matters
      {use-slider: 4, click-checkboxes-soft: 3.5, count-shape: 3.5, drag-shapes: 3, drag-sort-numbers: 2.5,
       choose-date-nodelay: 2, click-collapsible-2-nodelay: 2, use-slider-2: 1.7, text-transform: 1.5,
       simple-algebra: 1.5, click-tab-2-hard: 1.5, use-autocomplete-nodelay: 1.3, practice: 1.3, letters: 0.7,
       use-colorwheel: 0.5, right-angle: 0.5, find-midpoint: 0.5, bisect-angle: 0.5, use-colorwheel-2: 0.3,
       circle-center: 0.3}
    focus: 20
    skim: {letters: 6, text-transform: 3}
    shifted_share: 0.15
    degraded_share: 0.015
trainer:
  max_epochs: 40
