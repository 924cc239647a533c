"""CUDA graphs. A small network's step is thousands of operations, which take longer to launch than to run."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map_only

_MAX_GRAPHS = 8


class _Graph[Output](NamedTuple):
    cuda_graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Output


class CudaGraphFunction[Input, Output]:
    """A function of nested tensors, captured when their shapes first recur and launched as a graph from then on.

    It may depend only on the input's tensors and integers. An output is overwritten by the next call.
    """

    def __init__(self, function: Callable[[Input], Output]) -> None:
        self._function = function
        self._graphs: dict[Hashable, _Graph[Output]] = {}
        self._recent_keys: deque[Hashable] = deque(maxlen=_MAX_GRAPHS)
        self._max_size = 0

    def __call__(self, inputs: Input) -> Output:
        leaves = tree_leaves(inputs)
        tensors = [leaf for leaf in leaves if isinstance(leaf, Tensor)]
        key = (*(tensor.shape for tensor in tensors), *(leaf for leaf in leaves if isinstance(leaf, int)))
        if key not in self._graphs:
            size = sum(tensor.numel() for tensor in tensors)
            if (
                size > self._max_size or len(self._graphs) == _MAX_GRAPHS
            ):  # once inputs grow, the old shapes do not return
                self._graphs.clear()
                self._max_size = max(size, self._max_size)
            if key not in self._recent_keys:  # this run also initializes the libraries, which cannot be captured
                self._recent_keys.append(key)
                return self._function(inputs)
            self._graphs[key] = self._capture(tree_map_only(Tensor, Tensor.clone, inputs))
        graph = self._graphs[key]
        torch._foreach_copy_(graph.inputs, tensors)
        graph.cuda_graph.replay()
        return graph.output

    def _capture(self, inputs: Input) -> _Graph[Output]:
        cuda_graph = torch.cuda.CUDAGraph()
        memory = next((graph.cuda_graph.pool() for graph in self._graphs.values()), None)
        # The loader's thread keeps pinning memory during the capture.
        with torch.cuda.graph(cuda_graph, memory, capture_error_mode="thread_local"):
            output = self._function(inputs)
        return _Graph(cuda_graph, [leaf for leaf in tree_leaves(inputs) if isinstance(leaf, Tensor)], output)


class CudaGraphStep[Output]:
    """Replaces the call of a module that returns a loss and other tensors.

    The backward pass is captured with the forward pass, and `backward` only returns the gradients. So clipping,
    accumulation and DDP work as usual.
    """

    def __init__(self, module: nn.Module) -> None:
        self._module = module
        self._weights = {  # a shared submodule is named once, or `functional_call` would not restore it
            name: weight
            for path, child in module.named_modules()
            for name, weight in child.named_parameters(path, recurse=False)
        }
        self._graph_function = CudaGraphFunction(self._run_forward_backward)

    def __call__(self, batch: Any) -> tuple[Tensor, Output]:
        trainable_mask = sum(weight.requires_grad << index for index, weight in enumerate(self._weights.values()))
        loss, output, gradients = self._graph_function((batch, trainable_mask))  # freezing a weight needs a new graph
        weights = [self._weights[name] for name in gradients]
        loss = _PrecomputedGradients.apply(loss, list(gradients.values()), *weights)
        return loss, tree_map_only(Tensor, Tensor.clone, output)

    def _run_forward_backward(self, inputs: tuple[Any, int]) -> tuple[Tensor, Output, dict[str, Tensor]]:
        batch, _ = inputs
        # Aliases, since autograd may have tied the weights themselves to a stream that is not being captured.
        aliases = {
            name: weight.detach().requires_grad_() for name, weight in self._weights.items() if weight.requires_grad
        }
        loss, output = torch.func.functional_call(self._module, aliases, (batch,), tie_weights=False)
        with torch.autocast(loss.device.type, enabled=False):
            all_gradients = torch.autograd.grad(loss, list(aliases.values()), allow_unused=True)
        gradients = {
            name: gradient.contiguous()
            for name, gradient in zip(aliases, all_gradients, strict=True)
            if gradient is not None
        }
        return loss.detach(), tree_map_only(Tensor, Tensor.detach, output), gradients


class _PrecomputedGradients(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, loss: Tensor, gradients: Sequence[Tensor], *weights: Tensor) -> Tensor:
        context.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(context: Any, *scales: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *torch._foreach_mul(context.gradients, scales[0])
