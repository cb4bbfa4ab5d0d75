"""A tiny mixture-of-experts model whose experts are split evenly over the ranks."""

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn

from pacegate_probe import ExpertRecorder, barrier

WIDTH = 128
EXPERTS = 8
TOP_K = 2
# Each layer's hidden size. One layer does most of the work, so that skewing it shows plainly.
HIDDEN = (64, 4096, 64)


def exchange(rows: Tensor, send: list[int], receive: list[int]) -> Tensor:
    received = rows.new_empty(sum(receive), *rows.shape[1:])
    barrier(rows)
    dist.all_to_all_single(received, rows.contiguous(), receive, send)
    return received


class AllToAll(torch.autograd.Function):
    """Gradients go back the way that their rows came."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, send: list[int], receive: list[int]) -> Tensor:
        ctx.sizes = (receive, send)
        return exchange(rows, send, receive)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return exchange(gradients[0], *ctx.sizes), None, None


def all_to_all(rows: Tensor, send: list[int], receive: list[int]) -> Tensor:
    received: Tensor = AllToAll.apply(rows, send, receive)  # type: ignore[no-untyped-call]
    return received


class Layer(nn.Module):
    def __init__(self, number: int, recorder: ExpertRecorder, skewed: bool) -> None:
        super().__init__()
        self.number, self.recorder = number, recorder
        self.ranks = dist.get_world_size()
        own = EXPERTS // self.ranks
        torch.manual_seed(number)  # Every rank has the same router.
        self.router = nn.Linear(WIDTH, EXPERTS)
        nn.init.orthogonal_(self.router.weight)
        nn.init.zeros_(self.router.bias)
        if skewed:  # Every token now prefers the last rank's experts.
            nn.init.constant_(self.router.bias[-own:], 10)
        torch.manual_seed(100 * (1 + dist.get_rank()) + number)
        hidden = HIDDEN[number]
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, hidden), nn.ReLU(), nn.Linear(hidden, WIDTH))
            for _ in range(own)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        scores, chosen = self.router(tokens).topk(TOP_K)
        self.recorder.set_layer(self.number)
        self.recorder.add(chosen)

        # Sorted by expert, the rows for each rank lie together.
        experts, order = chosen.flatten().sort(stable=True)
        counts = torch.bincount(experts, minlength=EXPERTS).view(self.ranks, -1)
        arriving = exchange(counts, [1] * self.ranks, [1] * self.ranks)
        send, receive = counts.sum(1).tolist(), arriving.sum(1).tolist()

        dispatched = all_to_all(tokens[order // TOP_K], send, receive)
        combined = all_to_all(self.run_experts(dispatched, arriving), receive, send)
        outputs = combined[order.argsort()].view(-1, TOP_K, WIDTH)
        mixed: Tensor = (outputs * scores.softmax(-1).unsqueeze(-1)).sum(1)
        return tokens + mixed

    def run_experts(self, rows: Tensor, arriving: Tensor) -> Tensor:
        """The rows come in batches: by sending rank, and within that by expert."""
        batches = torch.split(rows, arriving.flatten().tolist())
        experts = list(self.experts) * self.ranks
        return torch.cat([expert(batch) for expert, batch in zip(experts, batches, strict=True)])


def build(recorder: ExpertRecorder, skewed_layer: int | None) -> nn.Module:
    return nn.Sequential(*(Layer(at, recorder, at == skewed_layer) for at in range(len(HIDDEN))))
