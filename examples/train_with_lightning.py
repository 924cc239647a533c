from lightning import Trainer
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint

from pix2act import Agent
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.models.compact import CompactBackbone
from pix2act.models.modules import AgentModule
from pix2act.search.callback import SearchRounds
from pix2act.search.mcts import SearchSettings

if __name__ == "__main__":  # a data loader's workers import this file again
    module = AgentModule(backbone=CompactBackbone(width=64, depth=2))
    data = EpisodeDataModule(["runs/demonstrations"], tasks="click-test", demonstrations=60, steps_per_epoch=80)
    search = SearchRounds(episodes=4, evaluation_episodes=10, tree=SearchSettings(max_transitions=40))
    best = ModelCheckpoint(monitor="greedy/score", mode="max")
    stopping = EarlyStopping(monitor="greedy/score", mode="max")
    trainer = Trainer(max_epochs=4, default_root_dir="runs", callbacks=[search, best, stopping])
    trainer.fit(module, datamodule=data)
    Agent.from_checkpoint(best.best_model_path).save("runs/agent")
