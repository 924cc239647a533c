# Screenshot parsing for the compact backbone: it learns to read pages, from no demonstrations. Clone from it with
#   pix2act fit -c demo --model.backbone null --model.start_from runs/pretrain
out: runs/pretrain
model:
  class_path: pix2act.models.modules.ParsingModule
  init_args:
    backbone:
      class_path: pix2act.models.compact.CompactBackbone
      init_args: {width: 192, depth: 6, speller_depth: 2}
data:
  class_path: pix2act.data.parsing.ParsingDataModule
  init_args:
    folders: ["${out}/frames"]
    generated: 6000
    generated_sizes: 320x240,160x210
    tasks: paper
    task_pages: 100
    html: []  # directories of your own HTML files
    batch_size: 16
    steps_per_epoch: 500
    validation_frames: 16
    shifted_share: 0.5
trainer:
  max_epochs: 10
