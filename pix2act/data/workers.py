"""Loader workers: their number, their exit, and how they transfer a batch."""

import multiprocessing
import os
import shutil
import threading
from pathlib import Path

import torch
from torch.utils._pytree import tree_flatten, tree_unflatten

_MAX_WORKERS = 8
_FRAMES_PER_WORKER = 256  # fewer are loaded sooner than a worker starts
_SHARED_MEMORY = Path("/dev/shm")  # where batches wait; a default container has only 64 MB there
_SHARED_BYTES_PER_WORKER = 128 << 20
_ALIGNMENT = 16


def choose_worker_count(frame_count: int, gpu_count: int) -> int:
    """Enough to keep a GPU busy, as far as this machine allows."""
    limits = [_MAX_WORKERS, frame_count // _FRAMES_PER_WORKER, (os.process_cpu_count() or 1) // gpu_count - 1]
    if _SHARED_MEMORY.is_dir():
        limits.append(shutil.disk_usage(_SHARED_MEMORY).total // gpu_count // _SHARED_BYTES_PER_WORKER)
    return max(min(limits), 0)


def pack_into_one_buffer[BatchT](batch: BatchT) -> BatchT:
    """The same batch, with its tensors in one buffer, since each buffer is transferred over its own connection."""
    leaves, structure = tree_flatten(batch)
    tensors = {index: leaf for index, leaf in enumerate(leaves) if isinstance(leaf, torch.Tensor)}
    sizes = [tensor.nbytes + -tensor.nbytes % _ALIGNMENT for tensor in tensors.values()]
    # Shared here, where an error reaches the training loop. The queue's thread would drop the batch, and the run hang.
    chunks = torch.empty(sum(sizes), dtype=torch.uint8).share_memory_().split(sizes)
    for (index, tensor), chunk in zip(tensors.items(), chunks, strict=True):
        leaves[index] = chunk[: tensor.nbytes].view(tensor.dtype).view(tensor.shape).copy_(tensor)
    return tree_unflatten(leaves, structure)


def exit_with_parent(_worker_id: int) -> None:
    """Call it in a worker. torch watches only its parent, the fork server, which outlives a run that is killed."""

    def wait_for_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()
