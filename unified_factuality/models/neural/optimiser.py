"""Fused AdamW that leaves alone the rows of an embedding table that no batch has used.

Such a row has no gradient, no momentum and no weight decay, so Adam would not move it: the result is the same.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from unified_factuality.models.neural.text_encoder import TextEncoder

_MOMENTS = "mean", "square"


@contextmanager
def sparse_word_gradients(network: nn.Module) -> Iterator[None]:
    """On a CPU, filling a vocabulary's worth of zeros at each step costs as much as several layers' updates."""
    encoders = (module for module in network.modules() if isinstance(module, TextEncoder))
    tables = [encoder.model.get_input_embeddings() for encoder in encoders if encoder.model.device.type == "cpu"]
    for table in tables:
        table.sparse = True
    try:
        yield
    finally:
        for table in tables:
            table.sparse = False


class Adam:
    """`state` is all that it remembers, flat, as safetensors takes it. Only matrices outside embeddings decay."""

    def __init__(self, network: nn.Module, weight_decay: float = 0, clip: float = 0, head_factor: float = 1) -> None:
        self.parameters = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self.clip = clip
        self.state: dict[str, Tensor] = {}
        tables = {id(m.weight) for m in network.modules() if isinstance(m, nn.Embedding)}
        pretrained = {id(p) for m in network.modules() if isinstance(m, TextEncoder) for p in m.parameters()}
        self.groups: dict[tuple[float, float], list[str]] = {}
        for name, p in self.parameters.items():
            decay = weight_decay if p.ndim > 1 and id(p) not in tables else 0.0
            self.groups.setdefault((1.0 if id(p) in pretrained else head_factor, decay), []).append(name)

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.state = {key: value.to(self.parameters[key.partition("/")[2]].device) for key, value in state.items()}

    @torch.no_grad()
    def step(self, lr: float) -> None:
        """Applies the gradients, and clears them."""
        values, gradients = {}, {}
        for name, p in self.parameters.items():
            if p.grad is not None:
                values[name], gradients[name] = self._used_rows(name, p, p.grad) if p.grad.is_sparse else (p, p.grad)
                if f"step/{name}" not in self.state:
                    self.state[f"step/{name}"] = torch.zeros((), device=p.device)
                    self.state.update({f"{moment}/{name}": torch.zeros_like(values[name]) for moment in _MOMENTS})
        scale = None
        if self.clip and gradients:  # the kernel divides by it, which saves a pass over the gradients
            scale = ((nn.utils.get_total_norm(gradients.values()) + 1e-6) / self.clip).clamp(min=1).float()
        for (factor, decay), group in self.groups.items():
            names = [name for name in group if name in values]
            means, squares, steps = ([self.state[f"{kind}/{name}"] for name in names] for kind in (*_MOMENTS, "step"))
            adamw(
                [values[name] for name in names], [gradients[name] for name in names], means, squares, [], steps,
                fused=True, grad_scale=scale, amsgrad=False, maximize=False,
                beta1=0.9, beta2=0.999, eps=1e-8, lr=lr * factor, weight_decay=decay,
            )  # fmt: skip
        for name, value in values.items():
            if value is not (p := self.parameters[name]):
                p.index_copy_(0, self.state[f"rows/{name}"], value)
            p.grad = None

    def _used_rows(self, name: str, table: Tensor, gradient: Tensor) -> tuple[Tensor, Tensor]:
        """The rows that have ever had a gradient, in the order of their first use, and their gradient now."""
        gradient = gradient.coalesce()
        used = gradient.indices()[0]
        rows = self.state.get(f"rows/{name}", used[:0])
        new = used[~torch.isin(used, rows)]
        rows = self.state[f"rows/{name}"] = torch.cat([rows, new])
        if len(new) and f"step/{name}" in self.state:
            for key in (f"{moment}/{name}" for moment in _MOMENTS):
                self.state[key] = torch.cat([self.state[key], table.new_zeros(len(new), table.shape[1])])
        place = rows.new_empty(len(table)).index_copy_(0, rows, torch.arange(len(rows), device=rows.device))
        values = table.index_select(0, rows)
        return values, torch.zeros_like(values).index_copy_(0, place[used], gradient.values())
