# A Pix2Struct of 0.35M parameters learns click-test from random weights, in a few minutes on a CPU.
out: runs/pix2struct-small
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone:
      class_path: pix2act.models.pix2struct.Pix2StructBackbone
      init_args: {width: 64, depth: 2, decoder_depth: 1, patches: 48, max_text_tokens: 16}
    optimization: {learning_rate: 0.004, decay_share: 0.6}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: click-test
    demonstrations: 1000
    slips: 0
    batch_size: 16
    steps_per_epoch: 400
trainer:
  max_epochs: 2
