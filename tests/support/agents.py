"""An untrained agent that only clicks, and a page on which any click ends the episode."""

import torch

from pix2act.agent import Agent
from pix2act.models.compact import CompactBackbone
from pix2act.models.serialization import Networks

COIN_PAGE = """<script src="coin.js"></script><body style="margin: 0">Heads or tails"""
COIN_SCRIPT = "onmousedown = () => (window.outcome = Math.random() < 0.5 ? 1 : -0.5);"


def create_clicking_agent(seed=0, **metadata):
    """`metadata` is passed to `Networks`."""
    torch.manual_seed(seed)
    backbone = CompactBackbone(32, 1)
    backbone.action_type_head[-1].bias.data[0] = 30
    return Agent(Networks(backbone, **metadata).eval())


def write_coin_task(directory, script=COIN_SCRIPT):
    directory.mkdir(exist_ok=True)
    (directory / "coin.html").write_text(COIN_PAGE)
    (directory / "coin.js").write_text(script)
    (directory / "coin.yaml").write_text("url: coin.html\nviewport: 96x64\nreward_js: window.outcome\n")
    return directory / "coin.yaml"
