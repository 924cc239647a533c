"""The page sizes and target actions in a shard, computed without decoding its frames."""

import struct
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import InvalidActionError, parse_action
from pix2act.data.action_space import list_action_features
from pix2act.data.shards import Shard
from pix2act.errors import add_error_context

_PNG_SIZE = struct.Struct(">16xII")  # the width and height in the IHDR chunk


def count_page_sizes(shard: Shard, rows: NDArray[np.intp]) -> Counter[tuple[int, int]]:
    """The number of `rows` with each page (width, height)."""
    if len(shard.grids) == 1:
        return Counter({(shard.grids[0].width, shard.grids[0].height): len(rows)})
    counts: Counter[tuple[int, int]] = Counter()
    frames, header_heights = shard.get_column("frame"), shard.get_column("header").to_pylist()
    with add_error_context(f"{shard.path} is damaged", (struct.error,)):
        for row in rows.tolist():
            width, height = _PNG_SIZE.unpack_from(frames[row].as_buffer())
            counts[width, height - header_heights[row]] += 1
    return counts


def collect_action_features(shard: Shard, rows: NDArray[np.intp]) -> set[str]:
    """The union of `list_action_features` over the targets of `rows`."""
    targets = filter(None, shard.get_column("target").take(rows).unique().to_pylist())
    with add_error_context(f"{shard.path} is damaged", (InvalidActionError,)):
        return {feature for target in targets for feature in list_action_features(parse_action(target))}
