"""The compact backbone's shared layers."""

import pytest
import torch

from pix2act.models.compact.layers import common as layers


@pytest.mark.parametrize("mask_shape", [None, (24, 24), (3, 1, 1, 24)])
def test_attention_in_bf16_is_close_to_that_in_fp32(mask_shape):
    torch.manual_seed(0)
    inputs = torch.randn(3, 3, 24, 2, layers.HEAD_WIDTH).bfloat16()
    mask = mask_shape and torch.rand(mask_shape) > 0.4
    torch.testing.assert_close(
        layers.compute_attention(*inputs, mask).float(),
        layers.compute_attention(*inputs.float(), mask),
        atol=0.03,
        rtol=0,
    )
