"""The data loader's sampler."""

from collections.abc import Iterator

from torch.utils.data import DistributedSampler

from pix2act.data.sampling.index import Frames


class FrameSampler(DistributedSampler[int]):
    """Yields one rank's frames in order. As a `DistributedSampler`, it is not sharded a second time by Lightning."""

    def __init__(self, frames: Frames) -> None:
        self._frame_ids: list[int] = frames.tolist()

    def __iter__(self) -> Iterator[int]:
        return iter(self._frame_ids)

    def __len__(self) -> int:
        return len(self._frame_ids)
