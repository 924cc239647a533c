"""The convolutional stem. Its receptive field along a row covers a word."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.models.compact.batching.cells import ROW_RADIUS, WINDOW
from pix2act.models.compact.layers.common import create_mlp, gather_rows


class ContextStage(nn.Module):
    """A residual convolution over the cells around a cell and along its row. It doubles the receptive field."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bottleneck = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width // 4), nn.ReLU(inplace=True))
        self.context_conv = nn.Linear((9 + 2 * ROW_RADIUS + 1) * (width // 4), width)
        self.mlp = create_mlp(width, 2 * width)

    def forward(self, x: Tensor, neighbors: Tensor, row_neighbors: Tensor) -> Tensor:
        context = gather_rows(self.bottleneck(x), torch.cat([neighbors, row_neighbors], 1))
        x = x + self.context_conv(context.flatten(1))
        return x + self.mlp(x)


class Stem(nn.Module):
    """Submanifold sparse convolutions: they are computed only at kept cells, and a dropped neighbor counts as zeros."""

    KERNEL_SIZE, STRIDE = (8, 6), (4, 2)
    _PATCHES_PER_WINDOW = 2 * 4

    def __init__(self, width: int, has_context_stage: bool = False) -> None:
        super().__init__()
        patch_width, bottleneck_width = width // 2, width // 4
        self.patch_conv = nn.Linear(self.KERNEL_SIZE[0] * self.KERNEL_SIZE[1] * 3, patch_width, bias=False)
        self.patch_norm = nn.BatchNorm1d(patch_width)
        self.cell_conv = nn.Linear(self._PATCHES_PER_WINDOW * patch_width, width, bias=False)
        self.cell_norm = nn.BatchNorm1d(width)
        self.neighbor_conv = nn.Linear(9 * width, width, bias=False)
        self.neighbor_norm = nn.BatchNorm1d(width)
        self.bottleneck = nn.Linear(width, bottleneck_width, bias=False)
        self.row_conv = nn.Linear((2 * ROW_RADIUS + 1) * bottleneck_width, width)
        self.mlp = create_mlp(width, 4 * width)
        self.context_stage = ContextStage(width) if has_context_stage else None

    def forward(self, windows: Tensor, neighbors: Tensor, row_neighbors: Tensor) -> Tensor:
        """[cells, width] from the fields of `StemInputs`."""
        row_size = windows.shape[2]
        # A strip is KERNEL_SIZE[0] full rows of a window. Pixels are inverted, so that white is 0.
        strips = (~windows).flatten(1).unfold(1, self.KERNEL_SIZE[0] * row_size, self.STRIDE[0] * row_size)
        device = windows.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else self.patch_conv.weight.dtype
        foreground = strips.to(dtype, memory_format=torch.contiguous_format)
        x = functional.linear(foreground, self._build_strip_kernel()).view(-1, self.patch_conv.out_features)
        x = self.patch_norm(x).relu_().view(len(windows), -1)
        x = self.cell_norm(self.cell_conv(x)).relu_()
        x = self.neighbor_norm(self.neighbor_conv(gather_rows(x, neighbors).flatten(1))).relu_()
        x = x + self.row_conv(gather_rows(self.bottleneck(x), row_neighbors).flatten(1)).relu_()
        x = x + self.mlp(x)
        return self.context_stage(x, neighbors, row_neighbors) if self.context_stage else x

    def _build_strip_kernel(self) -> Tensor:
        """[patches per strip * patch width, strip size]. Multiplying by its zeros is faster than extracting patches."""
        kernel = (self.patch_conv.weight / 255).unflatten(1, (*self.KERNEL_SIZE, 3))
        max_offset = WINDOW - self.KERNEL_SIZE[1]
        offsets = range(0, max_offset + 1, self.STRIDE[1])
        return torch.cat([functional.pad(kernel, (0, 0, left, max_offset - left)) for left in offsets]).flatten(1)
