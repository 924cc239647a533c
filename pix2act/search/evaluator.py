"""Network inference for the search: cached by frame digest, and batched across concurrent episodes."""

import asyncio
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import torch

from pix2act.agent import BEAMS, Agent
from pix2act.episodes import Observation, PolicyValueOutput

_ENVIRONMENT_CORES = 1


class BatchedEvaluator:
    """A context manager that runs an agent in a worker thread, so that environments can step meanwhile.

    Frames that arrive while one batch runs form the next. A frame recurs soon or never, so the LRU cache is small.
    """

    def __init__(self, agent: Agent, beams: int = BEAMS, cache_size: int = 2000) -> None:
        self.earlier_frames = agent.earlier_frames
        self._agent = agent
        self._beams = beams
        self._cache_size = cache_size
        self._cache: OrderedDict[bytes, asyncio.Future[PolicyValueOutput]] = OrderedDict()
        self._pending: list[tuple[Observation, asyncio.Future[PolicyValueOutput]]] = []
        self._worker: asyncio.Task[None] | None = None

    def __enter__(self) -> Self:
        # torch's threads busy-wait for each other, which is very slow on a core that an environment is using.
        self._original_thread_count = torch.get_num_threads()
        thread_count = max(self._original_thread_count - _ENVIRONMENT_CORES, 1)
        self._executor = ThreadPoolExecutor(1, "pix2act-network", torch.set_num_threads, (thread_count,))
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        torch.set_num_threads(self._original_thread_count)

    async def __call__(self, observation: Observation) -> PolicyValueOutput:
        if (future := self._cache.get(observation.digest)) is None:
            future = self._cache[observation.digest] = asyncio.get_running_loop().create_future()
            self._pending.append((observation, future))
            if self._worker is None or self._worker.done():
                self._worker = asyncio.ensure_future(self._process_batches())
        self._cache.move_to_end(observation.digest)
        if len(self._cache) > self._cache_size:
            self._cache.popitem(last=False)
        return await asyncio.shield(future)

    async def _process_batches(self) -> None:
        loop = asyncio.get_running_loop()
        while self._pending:
            batch, self._pending = self._pending, []
            observations = [observation for observation, _ in batch]
            try:
                results = await loop.run_in_executor(self._executor, self._agent.evaluate, observations, self._beams)
            except Exception as error:  # propagated to every episode that awaits this batch
                for _, future in batch:
                    future.set_exception(error)
            else:
                for (_, future), result in zip(batch, results, strict=True):
                    future.set_result(result)
