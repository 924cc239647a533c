# The first stage of agents/real-pages: real pages and whole jobs, with the paper's MiniWoB++ tasks kept in the mix.
# scripts/train-agent.sh collects the data and runs it. On a GPU, raise data.batch_size, max_cells and wide_crop_fraction.
out: runs/real-pages
minutes: 32
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    start_from: shipped
    backbone:
      class_path: pix2act.models.compact.CompactBackbone
      init_args: {architecture: 2}
    optimization: {learning_rate: 0.0015, weight_decay: 0.02, decay_share: 0, warmup_steps: 80}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: [data/corpus, data/apps, data/sites, data/miniwob/episodes, data/miniwob/openings]
    batch_size: 16
    steps_per_epoch: 100
    validation_share: 0.01
    validation_frames: 0
    task_weights:  # `focus` multiplies these by each task's error; about 28% of the samples are then MiniWoB++'s
      {"corpus:*": 1.6, "corpus:generated": 56, "corpus:@tabler/preview": 13, "corpus:tabler-ui": 9,
       "corpus:admin-lte": 13, "corpus:startbootstrap-sb-admin-2": 10, app: 9, "site:*": 1.5,
       letters: 0, enter-text: 1, paper: 2, click-checkboxes-soft: 1.5, click-checkboxes-large: 4, count-shape: 4,
       use-slider: 4, drag-sort-numbers: 4, drag-shapes: 4, text-transform: 4, simple-algebra: 3, use-slider-2: 3,
       use-colorwheel: 0.6, right-angle: 0.6, find-midpoint: 0.6, bisect-angle: 0.6, use-colorwheel-2: 0.4,
       circle-center: 0.4}
    focus: 10
    shifted_share: 0.1
    offset_fraction: 0.5
    max_cells: 384
    wide_crop_fraction: 0.04
    sentence_encoder: sentence-transformers/all-MiniLM-L6-v2
trainer:
  max_epochs: 15
  limit_val_batches: 0
