# Fine-tunes SmolVLM's 2.2B model on the paper's 59 tasks with LoRA and search rounds, under DDP on every visible GPU.
# It needs `pip install 'pix2act[vlm]'` and the hub. Its hyperparameters are untuned: docs/vlm.md lists what was run.
out: runs/smolvlm-2b
model:
  class_path: pix2act.models.modules.AgentModule
  init_args:
    backbone:
      class_path: pix2act.models.vlm.VisionLanguageBackbone
      init_args:
        pretrained: HuggingFaceTB/SmolVLM-Instruct
        lora_rank: 32
        max_text_tokens: 32
        bf16: true
        activation_checkpointing: true
        feature_cache_gigabytes: 32  # of host memory for each GPU
    optimization: {algorithm: adamw, learning_rate: 0.0002, weight_decay: 0.0, warmup_steps: 200, decay: cosine}
data:
  class_path: pix2act.data.datamodule.EpisodeDataModule
  init_args:
    folders: ["${out}/demonstrations"]
    tasks: paper
    demonstrations: 400
    batch_size: 32  # on each GPU
    steps_per_epoch: 1000
search:
  first_epoch: 6
  episodes: 20
  evaluation_episodes: 10
trainer:
  max_epochs: 10
  devices: auto
  strategy: ddp
