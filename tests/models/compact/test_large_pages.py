"""Architecture 2, sparse crops, position offsets and absent targets."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support.strategies import create_noisy_frame

from pix2act.actions import Click, Keys
from pix2act.agent import Agent
from pix2act.data.examples import Example, SparseCrop
from pix2act.episodes import CharColumn, Layout, Observation, Target
from pix2act.errors import Pix2ActError
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame, compose_layout
from pix2act.models.compact import CompactBackbone
from pix2act.models.compact.batching.buckets import QUADRANT_COUNT, REGION_COUNT, UNSCORED
from pix2act.models.compact.batching.cells import find_cells
from pix2act.models.compact.batching.collation import collate_examples
from pix2act.models.compact.batching.neighborhoods import NEIGHBORHOOD_SIZE, TILE_SIZE, find_neighborhoods
from pix2act.models.compact.batching.sparse_crop import apply_sparse_crop
from pix2act.models.compact.layers.copy_attention import CopyAttention
from pix2act.models.modules.agent import AgentModule
from pix2act.models.optimization.settings import Optimization
from pix2act.models.serialization import Networks


def create_word(text, x, y, word_index):
    return [(x + 8 * i, y, x + 8 * i + 8, y + 8, ord(char), word_index, 0) for i, char in enumerate(text)]


@pytest.fixture(scope="module")
def dense_example():
    """A 1280x720 page of noise, with the instruction's word in one corner and a mark in another."""
    headers = render_headers(1280, 'Click "Save".')
    page = np.random.default_rng(0).integers(256, size=(720, 1280, 3), dtype=np.uint8)
    chars = np.array(create_word("SAVE", 1200, 40, 1) + create_word("other", 640, 700, 2), np.int32)
    layout = Layout(chars, marks=np.array([[16, 640, 64, 656]], np.int32))
    return Example(compose_frame(page, Cursor(), headers), Target(Click(80, 30)), compose_layout(layout, headers))


@pytest.mark.parametrize("seed", range(4))
def test_a_sparse_crop_keeps_the_header_target_marks_and_matched_words(dense_example, seed):
    full = find_cells(dense_example.observation)
    example, cells = apply_sparse_crop(dense_example, full, SparseCrop(900, seed))
    assert len(cells.rows) == 900
    assert cells.count_header_cells() == full.count_header_cells()
    kept = set(zip(cells.columns.tolist(), (cells.rows - 3).tolist(), strict=True))
    assert {(80, 30), (4, 80), (150, 5), (153, 5)} <= kept
    assert "".join(map(chr, example.layout.chars[:, CharColumn.CODE_POINT])).startswith('Click"Save".SAVE')


def test_a_sparse_crop_leaves_a_small_frame_unchanged():
    example = Example(create_noisy_frame(0))
    cells = find_cells(example.observation)
    assert apply_sparse_crop(example, cells, SparseCrop(640, 0))[1] is cells


def test_an_offset_moves_the_page_and_its_buckets_but_not_the_header():
    example = Example(create_noisy_frame(0, 96, 64, header=24, rectangle_count=12))
    plain, moved = (collate_examples([replace(example, offset=offset)]) for offset in [(0, 0), (900, 400)])
    is_on_page = plain["cell_coordinates"][:, 1] >= 3
    difference = moved["positions"] - plain["positions"]
    assert difference[is_on_page].unique(dim=0).tolist() == [[900, 400]]
    assert not difference[~is_on_page].any()
    assert (moved["bucket_xs"] - plain["bucket_xs"]).unique().tolist() == [900]
    assert torch.equal(moved["bucket_regions"], plain["bucket_regions"])


@pytest.mark.parametrize("aspect_ratio", [2, 6])
def test_tiles_partition_the_cells_and_attend_to_adjacent_ones(aspect_ratio):
    rows, columns = np.divmod(np.arange(40 * 100), 100)
    neighborhoods = find_neighborhoods(rows, columns, aspect_ratio)
    assert sorted(np.concatenate([tile for tile, _ in neighborhoods])) == list(range(len(rows)))
    for tile, keys in neighborhoods:
        assert len(tile) <= TILE_SIZE and len(keys) == NEIGHBORHOOD_SIZE
        below, right = tile[rows[tile] < 39] + 100, tile[columns[tile] < 98] + 2
        assert {*tile, *below, *right} <= set(keys)


def test_the_inside_of_an_empty_field_is_scored_by_its_border():
    pixels = np.full((64, 160, 3), 255, np.uint8)
    pixels[14:42, 14:130] = 0
    pixels[15:41, 15:129] = 255  # every bucket of a cell on the border lies outside the field
    regions = collate_examples([Example(Observation(pixels))])["bucket_regions"][0]
    assert regions[3, 2] % REGION_COUNT == QUADRANT_COUNT
    assert regions[3, 6] == UNSCORED


def test_a_grown_backbone_starts_with_the_outputs_of_its_source(tmp_path):
    torch.manual_seed(0)
    source = AgentModule(backbone=CompactBackbone(32, 3)).eval()
    source.get_networks().save(tmp_path)
    grown = AgentModule(backbone=CompactBackbone(32, 6, architecture=2), start_from=str(tmp_path)).eval()
    batch = collate_examples([Example(create_noisy_frame(0), Target(Click(3, 4)))])
    expected, actual = (module.backbone.encode(batch) for module in (source, grown))
    torch.testing.assert_close(actual.summary, expected.summary)
    torch.testing.assert_close(actual.intermediate_features, expected.intermediate_features)
    losses = [module.backbone.compute_action_loss(expected, batch).loss for module in (source, grown)]
    torch.testing.assert_close(*losses)
    grown.get_networks().save(tmp_path / "grown")
    with pytest.raises(Pix2ActError, match="holds another backbone"):
        AgentModule(backbone=CompactBackbone(32, 3), start_from=str(tmp_path / "grown"))


def test_neighborhood_attention_is_independent_of_batch_composition():
    torch.manual_seed(0)
    backbone = CompactBackbone(32, 2, architecture=2).eval()
    frames = [create_noisy_frame(seed, 640, 480, header=24 * seed, rectangle_count=90) for seed in (1, 2)]
    collator = backbone.create_collator()
    batched = backbone.encode(collator([Example(frame) for frame in frames])).summary
    single = torch.cat([backbone.encode(collator([Example(frame)])).summary for frame in frames])
    torch.testing.assert_close(batched, single, atol=1e-4, rtol=0)


def test_an_absent_target_is_learned_as_an_improbable_click():
    torch.manual_seed(0)
    backbone = CompactBackbone(32, 1, architecture=2)
    frames = [create_noisy_frame(seed, rectangle_count=4) for seed in range(2)]
    batch = collate_examples(
        [Example(frames[0], Target(Click(5, 5))), Example(frames[1], is_unsolvable=True, task="a")]
    )
    optimizer = Optimization(learning_rate=1e-2).create_optimizer(backbone)
    for _ in range(60):
        optimizer.zero_grad()
        backbone.compute_action_loss(backbone.encode(batch), batch).loss.backward()
        optimizer.step()
    present, absent = (output.candidates[0] for output in Agent(Networks(backbone).eval()).evaluate(frames))
    assert present.action == Click(5, 5) and present.probability > 0.5
    assert isinstance(absent.action, Click) and absent.probability < 0.05


def test_both_bytes_of_an_accented_letter_are_copied_from_its_glyph():
    headers = render_headers(160, "Type Zoë")
    frame = compose_frame(np.full((40, 160, 3), 255, np.uint8), Cursor(), headers)
    labels = collate_examples([Example(frame, Target(Keys("Zoë")), compose_layout(Layout(), headers))])["labels"]
    _, _, letter_o, lead, last, end = labels["text"]["sources"][0].tolist()
    assert lead == last != letter_o and lead > end == 0
    glyph = 96 + ord("ë") % 32
    assert CopyAttention(32, copies_non_ascii=True).exact_glyphs[list("ë".encode()), glyph].tolist() == [1, 1]
    assert CopyAttention(32).exact_glyphs[list("ë".encode()), glyph].tolist() == [0, 0]
