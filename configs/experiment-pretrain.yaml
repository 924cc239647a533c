# A small backbone learns to read, for the experiments in docs/results.md. scripts/experiments.sh runs them all.
out: runs/experiments/pretrained
model:
  class_path: pix2act.models.modules.ParsingModule
  init_args:
    backbone:
      class_path: pix2act.models.compact.CompactBackbone
      init_args: {width: 64, depth: 3}
    optimization: {learning_rate: 0.006}
data:
  class_path: pix2act.data.parsing.ParsingDataModule
  init_args:
    folders: ["${out}/frames"]
    generated: 1200
    generated_sizes: 160x210
    tasks: paper
    task_pages: 50
    clicks: 1
    task_weights:  # the nine tasks that are left out
      {click-button-sequence: 0, click-checkboxes-transfer: 0, click-collapsible-2-nodelay: 0, click-option: 0,
       drag-box: 0, drag-item: 0, drag-items: 0, navigate-tree: 0, resize-textarea: 0}
    batch_size: 16
    steps_per_epoch: 400
    validation_frames: 2
    shifted_share: 0.7
trainer:
  max_epochs: 4
