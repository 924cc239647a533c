"""Screens and word vectors, from a store to a batch."""

import numpy as np
import pytest
import torch
from support.grounding import create_screen
from transformers import BertConfig, BertModel, BertTokenizer

from pix2act.actions import Click, Done
from pix2act.controls import Control
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.data.dataset import FrameDataset
from pix2act.data.examples import MEANING_WIDTH, Example, Icon
from pix2act.data.grounding.generation import EXAMPLE_KINDS
from pix2act.data.store import EpisodeStore
from pix2act.data.word_vectors import get_word_vector_path, read_word_vectors
from pix2act.episodes import Episode, Layout, Observation, Seeds, Step, Target
from pix2act.errors import Pix2ActError
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame, compose_layout
from pix2act.models.compact import CompactBackbone


def write_episodes(directory, episodes):
    with EpisodeStore(directory).open_writer() as writer:
        for episode in episodes:
            writer.add_episode(episode)


def test_each_draw_of_a_screen_is_a_new_and_repeatable_example(tmp_path):
    controls = [Control((40, 40 * row, 200, 40 * row + 24), "link", f"Report {row}") for row in range(1, 9)]
    write_episodes(tmp_path, [Episode("corpus:own", Seeds.DEMONSTRATION, [create_screen(controls)], None, "corpus")])
    data = EpisodeDataModule([str(tmp_path)], validation_share=0)
    data.setup("fit")

    def list_digests(epoch):
        examples = FrameDataset(data.index, epoch=epoch).__getitems__([0] * 6)
        assert all(example.observation.header and example.task == "corpus:own" for example in examples)
        return [example.observation.digest for example in examples]

    assert len(set(list_digests(0))) == 6
    assert list_digests(0) == list_digests(0) != list_digests(1)


def test_word_vectors_cover_the_lexicon_and_common_instruction_words(tmp_path):
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(encoder := tmp_path / "encoder")
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(encoder)
    steps = [Step(Observation(np.zeros((8, 8, 3), np.uint8)), Click(0, 0), Target(Click(0, 0)))]
    instructions = [f"Fetch {'Quokka' if seed < 9 else 'axolotl' if seed < 12 else ''} {seed}" for seed in range(200)]
    episodes = [Episode("a", seed, steps, 1, "scripted", instruction=text) for seed, text in enumerate(instructions)]
    write_episodes(directory := tmp_path / "episodes", episodes)
    EpisodeDataModule([str(directory)], sentence_encoder=str(encoder)).prepare_data()
    vectors = read_word_vectors(get_word_vector_path(directory, str(encoder)))
    assert {"quokka", "trash"} <= vectors.keys()
    assert not {"fetch", "axolotl"} & vectors.keys()  # part of a template, and too rare
    assert np.linalg.norm(vectors["quokka"].astype(float)) == pytest.approx(1, abs=1e-2)
    (empty := tmp_path / "empty").mkdir()
    with pytest.raises(Pix2ActError, match=r"cannot load data\.sentence_encoder"):
        EpisodeDataModule([str(directory)], sentence_encoder=str(empty)).prepare_data()


def test_the_cells_of_words_and_icons_are_labeled_with_their_vectors():
    word_vectors = dict(zip(("delete", "trash"), np.eye(2, MEANING_WIDTH, dtype=np.float16), strict=True))
    headers = render_headers(160, "Delete this")
    page = np.random.default_rng(0).integers(256, size=(64, 160, 3), dtype=np.uint8)
    frame, icons = compose_frame(page, Cursor(), headers), [Icon(120, 32, "trash"), Icon(40, 32, "unknown")]
    backbone = CompactBackbone(32, 1, architecture=2)
    example = Example(frame, layout=compose_layout(Layout(), headers), icons=icons, word_vectors=word_vectors)
    batch = backbone.create_collator()([example])
    labels = batch["labels"]["meaning"]
    is_word, is_icon = (labels["targets"][:, :2] == 1).T & (labels["weights"] > 0)
    word_cells, icon_cells = (batch["cell_coordinates"][labels["tokens"][mask]] for mask in (is_word, is_icon))
    assert icon_cells.tolist() == [[14, 6], [15, 6], [14, 7], [15, 7]]
    assert word_cells[:, 1].max() < 3 and word_cells[:, 0].max() < 6
    backbone.compute_parsing_losses(backbone.encode(batch), batch)["meaning"].backward()
    assert torch.any(backbone.encoder.stem.cell_conv.weight.grad != 0)


def test_example_weights_select_the_kinds_of_example(tmp_path):
    controls = [Control((40, 40, 200, 64), "link", "Reports")]
    write_episodes(tmp_path, [Episode("corpus:own", Seeds.DEMONSTRATION, [create_screen(controls)], None, "corpus")])
    data = EpisodeDataModule([str(tmp_path)], validation_share=0)
    data.setup("fit")
    weights = dict.fromkeys(EXAMPLE_KINDS, 0) | {"click_done": 1}
    examples = FrameDataset(data.index, example_weights=weights).__getitems__([0] * 8)
    assert {example.target.action for example in examples if example.target} == {Done()}
    with pytest.raises(Pix2ActError, match=r"kinds among text, .* got txet: 1"):
        EpisodeDataModule([str(tmp_path)], example_weights={"txet": 1})
