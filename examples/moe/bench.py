"""Trains or runs the model on two gloo ranks: python bench.py train|infer."""

import argparse
import itertools
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from torch import Tensor, nn

from model import EXPERTS, TOP_K, WIDTH, build
from pacegate_probe import ExpertRecorder, barrier, measure, report

RANKS = 2
TOKENS = 512
WARMUP, TIMED, TRACED = 1, 4, 3
LEARNING_RATE = 0.01


def train(model: nn.Module, tokens: Tensor) -> None:
    model.zero_grad()
    (model(tokens) - tokens.roll(1, dims=1)).square().mean().backward()
    for name, weights in model.named_parameters():
        assert weights.grad is not None
        if "router" in name:  # An expert's gradient already holds every rank's tokens.
            barrier(weights)
            dist.all_reduce(weights.grad)
        weights.data -= LEARNING_RATE / RANKS * weights.grad


def infer(model: nn.Module, tokens: Tensor) -> None:
    with torch.no_grad():
        model(tokens)


TASKS = {"train": train, "infer": infer}


def trace(step: Callable[[], None], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CPU],
        schedule=torch.profiler.schedule(wait=0, warmup=1, active=TRACED, repeat=1),
        on_trace_ready=lambda done: done.export_chrome_trace(str(path)),
    ) as profiler:
        for _ in range(1 + TRACED):
            step()
            profiler.step()


def run_rank(rank: int, task: str, rendezvous: str) -> None:
    torch.set_num_threads(1)
    dist.init_process_group(
        "gloo", init_method=rendezvous, rank=rank, world_size=RANKS, timeout=timedelta(minutes=1)
    )
    recorder = ExpertRecorder(EXPERTS, TOP_K)
    skewed = os.environ.get("SKEW_LAYER")
    model = build(recorder, int(skewed) if skewed else None)
    data = torch.Generator().manual_seed(1000 + rank)
    iterations = itertools.count()

    def step() -> None:
        recorder.set_iteration(next(iterations))
        TASKS[task](model, torch.randn(TOKENS, WIDTH, generator=data))

    out = Path("out", task)
    timings = measure(task, step, warmup=WARMUP, iterations=TIMED, tokens=RANKS * TOKENS)
    report(timings, out / "timing.json")
    trace(step, out / "traces" / f"rank{rank}.json")
    recorder.close()
    dist.destroy_process_group()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    task = parser.parse_args().task
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    fork = multiprocessing.get_context("fork")  # The ranks share one import of PyTorch.
    with tempfile.TemporaryDirectory() as folder:
        rendezvous = Path(folder, "rendezvous").as_uri()
        ranks = [fork.Process(target=run_rank, args=(at, task, rendezvous)) for at in range(RANKS)]
        for rank in ranks:
            rank.start()
        for rank in ranks:
            rank.join()
    return 1 if any(rank.exitcode for rank in ranks) else 0


if __name__ == "__main__":
    sys.exit(main())
