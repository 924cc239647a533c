# Screenshot parsing for a small Pix2Struct, on the task pages that it collects. No action is learned. Clone from it with
#   pix2act fit -c pix2struct-small --model.backbone null --model.start_from runs/pix2struct-parsing
out: runs/pix2struct-parsing
model:
  class_path: pix2act.models.modules.ParsingModule
  init_args:
    backbone:
      class_path: pix2act.models.pix2struct.Pix2StructBackbone
      init_args: {width: 128, depth: 3, decoder_depth: 2, patches: 256, max_text_tokens: 32, masked_share: 0.5}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/frames"]
    tasks: starter
    demonstrations: 500
    batch_size: 16
    steps_per_epoch: 500
trainer:
  max_epochs: 10
