import random
from dataclasses import replace

import numpy as np
import pytest

from pix2act.actions import Click, Keys
from pix2act.data.augmentation import Augmentation
from pix2act.data.examples import Example
from pix2act.episodes import Observation, Target

FRAME_COUNT = 400


@pytest.fixture
def examples():
    pixels = np.full((48, 48, 3), 255, np.uint8)
    pixels[19:29, 19:29] = 0
    example = Example(Observation(pixels, 8), Target(Click(3, 2)), value=0.5, task="square")
    return [replace(example, frame_id=frame_id) for frame_id in range(FRAME_COUNT)]


def augment_examples(augmentation, examples, seed=0):
    rng = random.Random(seed)
    return [augmentation(example, rng) for example in examples]


def test_the_default_changes_nothing(examples):
    assert Augmentation()(examples[0], random.Random(0)) is examples[0]


def test_shifts_have_the_given_frequency_and_leave_the_pixels_unchanged(examples):
    results = augment_examples(Augmentation(shifted_share=0.25), examples)
    assert np.mean([result.shift != (0, 0) for result in results]) == pytest.approx(0.25, abs=0.06)
    assert {offset for result in results for offset in result.shift} == set(range(12))
    assert all(result.observation is examples[0].observation for result in results)


def test_degradation_has_the_given_frequency_and_preserves_content_and_labels(examples):
    original, original_pixels = examples[0], examples[0].observation.pixels.copy()
    results = augment_examples(Augmentation(degraded_share=0.5), examples)
    assert np.array_equal(original.observation.pixels, original_pixels)
    is_changed = [not np.array_equal(result.observation.pixels, original_pixels) for result in results]
    assert np.mean(is_changed) == pytest.approx(0.5, abs=0.08)
    for result in results:
        assert result.observation.pixels.dtype == np.uint8
        assert np.array_equal(result.observation.pixels < 128, original_pixels < 128)
        assert (result.observation.header, result.value, result.shift) == (8, 0.5, (0, 0))
        assert result.target is original.target


def test_the_result_depends_only_on_the_rng(examples):
    def describe_results(seed):
        results = augment_examples(Augmentation(1.0, 1.0), examples[:20], seed)
        return [(result.shift, result.observation.pixels.tobytes()) for result in results]

    assert describe_results(1) == describe_results(1) != describe_results(2)


def test_offsets_cover_a_full_hd_page_and_need_a_header(examples):
    offsets = np.array([result.offset for result in augment_examples(Augmentation(offset_fraction=1), examples)])
    assert offsets.min() >= 0
    assert 1800 < offsets[:, 0].max() <= 1920 - 48
    assert 1000 < offsets[:, 1].max() <= 1080 - 40
    bare = replace(examples[0], observation=Observation(examples[0].observation.pixels))
    assert augment_examples(Augmentation(offset_fraction=1), [bare])[0].offset == (0, 0)


def test_frames_with_text_targets_never_get_a_wide_crop(examples):
    augmentation = Augmentation(max_cells=10, wide_crop_fraction=0.25)
    limits = [result.sparse_crop.max_cells for result in augment_examples(augmentation, examples)]
    assert set(limits) == {10, 40}
    assert limits.count(40) / FRAME_COUNT == pytest.approx(0.25, abs=0.06)
    typing = [replace(example, target=Target(Keys("text"))) for example in examples]
    assert {result.sparse_crop.max_cells for result in augment_examples(augmentation, typing)} == {10}


def test_a_small_frame_is_not_cropped(examples):
    assert augment_examples(Augmentation(max_cells=18), examples[:1])[0].sparse_crop is None
