# Cloning on 50 of the paper's tasks, from random weights or from `--model.start_from`. The parsing losses are off, so
# only pre-training can have taught the network to read. scripts/collect-miniwob.sh collects the data.
out: runs/experiments/cloned
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone:
      class_path: pix2act.models.compact.CompactBackbone
      init_args: {width: 64, depth: 3}
    parsing_weight: 0
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: [data/miniwob/episodes, data/miniwob/openings]
    tasks: paper
    task_weights:  # the nine tasks that are left out
      {click-button-sequence: 0, click-checkboxes-transfer: 0, click-collapsible-2-nodelay: 0, click-option: 0,
       drag-box: 0, drag-item: 0, drag-items: 0, navigate-tree: 0, resize-textarea: 0}
    batch_size: 16
    steps_per_epoch: 300
    validation_frames: 2
    focus: 2
trainer:
  max_epochs: 4
