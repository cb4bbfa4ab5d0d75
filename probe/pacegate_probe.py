"""Measures a PyTorch model for pacegate: expert load, waiting ranks, step time and profiles.

`pacegate init --probe` copied this file. It needs only PyTorch.
"""

from __future__ import annotations

import atexit
import json
import os
import re
import signal
import statistics
import struct
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import TypeVar

import torch
import torch.distributed as dist

Measurement = dict[str, object]
Item = TypeVar("Item")

_BARRIER_ON = any(
    os.environ.get(name, "").strip().lower() in ("1", "true", "yes")
    for name in ("PACEGATE_BARRIER", "TRTLLM_ENABLE_DUMMY_ALLREDUCE")
)


def barrier(like: torch.Tensor, group: dist.ProcessGroup | None = None) -> None:
    """Lines the ranks up, so that a trace does not charge their waiting to the next collective."""
    if _BARRIER_ON and _distributed():
        with torch.profiler.record_function("pacegate barrier"):
            dist.all_reduce(torch.zeros(4, dtype=torch.float32, device=like.device), group=group)


class ExpertRecorder:
    """Counts how often this rank's tokens choose each expert, in TensorRT-LLM's format."""

    def __init__(self, num_experts: int, experts_per_token: int, rank: int | None = None) -> None:
        self._range = _iteration_range(os.environ.get("EXPERT_STATISTIC_ITER_RANGE", "").strip())
        self._on = bool(self._range)
        self._folder = Path(os.environ.get("EXPERT_STATISTIC_PATH") or "expert_statistic").resolve()
        self._meta = {"num_experts": num_experts, "num_experts_per_token": experts_per_token}
        self._rank = rank
        self._pid = os.getpid()
        self._iteration: int | None = None
        self._layer = 0
        self._counts: dict[int, dict[int, list[int]]] = {}
        # Calls of add() in this iteration and the one before: they tell whether this one is whole.
        self._calls = self._calls_before = 0
        if self._on:
            _at_exit(self._write_whole_iterations)

    def set_iteration(self, iteration: int) -> None:
        """Starts an iteration. Reaching the end of the range writes the files."""
        if not self._on or iteration == self._iteration:
            return
        if self._rank is None:  # By the time of writing, the process group may be gone.
            self._rank = _rank()
            if _distributed():  # It lets a reader tell that the last rank's file is missing.
                self._meta["world_size"] = dist.get_world_size()
        self._iteration, self._calls, self._calls_before = iteration, 0, self._calls
        if iteration >= self._range.stop:
            self.close()

    def set_layer(self, layer: int) -> None:
        if self._on:
            self._layer = layer

    def add(self, chosen: torch.Tensor) -> None:
        """Adds expert numbers, of any shape, to the current layer. Negative ones are padding."""
        if not self._on or self._iteration is None:
            return
        if self._iteration in self._range:
            counts = _count(chosen, self._meta["num_experts"])
            layers = self._counts.setdefault(self._iteration, {})
            before = layers.get(self._layer, [0] * len(counts))
            layers[self._layer] = [old + new for old, new in zip(before, counts, strict=True)]
        self._calls += 1

    def close(self) -> None:
        """Takes the current iteration as whole, writes the files and stops counting."""
        if self._on:
            self._write(self._counts)
            self._on = False

    def _write_whole_iterations(self) -> None:
        # A forked worker, such as a DataLoader's, inherits the handlers and stale counts.
        if self._on and os.getpid() == self._pid:
            whole = 0 < self._calls_before <= self._calls
            self._write([one for one in self._counts if whole or one != self._iteration])

    def _write(self, iterations: Iterable[int]) -> None:
        tensors = {
            f"{iteration}_{layer}": counts
            for iteration in iterations
            for layer, counts in self._counts[iteration].items()
        }
        if not tensors:
            return
        if self._rank == 0:
            _replace(self._folder / "meta_info.json", json.dumps(self._meta).encode())
        _replace(self._folder / f"rank{self._rank}.safetensors", _safetensors(tensors))


def profiled(items: Iterable[Item], *, steps: int = 3, warmup: int = 2) -> Iterator[Item]:
    """Yields the items of a loop. If pacegate asks for a profile, it traces `steps` of them."""
    if steps < 1 or warmup < 1:
        raise ValueError(f"steps is {steps} and warmup is {warmup}. Ask for at least 1 of each.")
    folder = os.environ.get("PACEGATE_PROFILE_DIR")
    return _traced(items, Path(folder), steps, warmup) if folder else iter(items)


def _traced(items: Iterable[Item], folder: Path, steps: int, warmup: int) -> Iterator[Item]:
    path = folder / f"rank{_rank()}-{os.urandom(4).hex()}.pt.trace.json"
    folder.mkdir(parents=True, exist_ok=True)
    with torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=0, warmup=warmup, active=steps, repeat=1),
        on_trace_ready=lambda trace: trace.export_chrome_trace(str(path)),
        record_shapes=True,
        with_stack=True,
    ) as profiler:
        for at, item in enumerate(items):
            # A step ends only when another follows, so that a short loop leaves no empty one.
            if at > 0:
                profiler.step()
            yield item


def measure(
    name: str,
    step: Callable[[], object],
    *,
    iterations: int,
    warmup: int = 1,
    tokens: int | None = None,
    device: torch.device | str | None = None,
) -> list[Measurement]:
    """Times `step`, which handles `tokens` tokens. Unless told, `device` is the GPU in use."""
    if iterations < 1:
        raise ValueError(f"iterations is {iterations}, so nothing is timed. Ask for at least 1.")
    for _ in range(warmup):
        step()
    if os.environ.get("PACEGATE_PROFILE_DIR"):
        for _ in profiled(range(5), steps=3, warmup=2):
            step()
            _synchronize(device)
    seconds = []
    for _ in range(iterations):
        _synchronize(device)
        start = time.perf_counter()
        step()
        _synchronize(device)
        seconds.append(time.perf_counter() - start)
    latency: Measurement = {"benchmark": name, "metric": "latency", "unit": "s", "samples": seconds}
    if tokens is None:
        return [latency]
    rate: Measurement = {"benchmark": name, "metric": "throughput", "unit": "tokens/s"}
    median = statistics.median(seconds)
    if median <= 0:
        return [latency, {**rate, "failure": "no time elapsed: give each step more work"}]
    samples = [tokens / elapsed for elapsed in seconds if elapsed > 0]
    return [latency, {**rate, "value": tokens / median, "samples": samples}]


def report(measurements: list[Measurement], path: str | Path | None = None) -> None:
    """Writes pacegate's JSON to `path`, else to standard output. Only rank 0 writes."""
    if _rank() != 0:
        return
    text = json.dumps({"version": 1, "measurements": measurements})
    if path is None:
        print(text, flush=True)
    else:
        _replace(Path(path), f"{text}\n".encode())


def _distributed() -> bool:
    return dist.is_available() and dist.is_initialized()


def _rank() -> int:
    return dist.get_rank() if _distributed() else int(os.environ.get("RANK") or 0)


def _synchronize(device: torch.device | str | None) -> None:
    if device is None:
        if torch.cuda.is_initialized():  # type: ignore[no-untyped-call, unused-ignore]
            torch.cuda.synchronize()
    elif (target := torch.device(device)).type == "mps":
        torch.mps.synchronize()
    else:
        getattr(torch, target.type).synchronize(target)


def _iteration_range(written: str) -> range:
    if not written:
        return range(0)
    match = re.fullmatch(r"(\d+)\s*-\s*(\d+)", written)
    if not match or int(match[1]) >= int(match[2]):
        raise ValueError(
            f'EXPERT_STATISTIC_ITER_RANGE is "{written}". '
            "Write START-STOP with START below STOP, such as 100-200, or unset it."
        )
    return range(int(match[1]), int(match[2]))


def _count(chosen: torch.Tensor, num_experts: int) -> list[int]:
    if chosen.is_floating_point():
        raise TypeError("add() takes the chosen experts' numbers, and these are weights.")
    experts = chosen.flatten().to("cpu", torch.int64)
    counts: list[int] = torch.bincount(experts[experts >= 0], minlength=num_experts).tolist()
    if len(counts) > num_experts:
        raise ValueError(f"expert {len(counts) - 1} was chosen, but num_experts is {num_experts}.")
    return counts


def _safetensors(tensors: dict[str, list[int]]) -> bytes:
    """The container is simple, and safetensors.torch would bring in NumPy."""
    header, data = {}, bytearray()
    for key, counts in tensors.items():
        offsets = [len(data), len(data) + 8 * len(counts)]
        header[key] = {"dtype": "I64", "shape": [len(counts)], "data_offsets": offsets}
        data += struct.pack(f"<{len(counts)}q", *counts)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def _replace(path: Path, content: bytes) -> None:
    """A reader never finds half a file, even if the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name is new each time, since a signal's handler can interrupt one write with another.
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    draft.write_bytes(content)
    draft.replace(path)


def _at_exit(write: Callable[[], None]) -> None:
    """Calls `write` at exit and on SIGTERM, which then does what it did before."""
    atexit.register(write)
    previous = signal.getsignal(signal.SIGTERM)

    def on_sigterm(number: int, frame: FrameType | None) -> None:
        try:
            write()
        finally:
            if callable(previous):
                previous(number, frame)
            elif previous != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_sigterm)
