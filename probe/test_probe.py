"""The probe through its public interface. The safetensors package reads what it writes."""

import json
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from safetensors.torch import load_file

import pacegate_probe
from pacegate_probe import ExpertRecorder, measure, report

BARRIER_SWITCHES = ["PACEGATE_BARRIER", "TRTLLM_ENABLE_DUMMY_ALLREDUCE"]


@pytest.fixture(autouse=True)
def clean(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in [*BARRIER_SWITCHES, "EXPERT_STATISTIC_PATH", "RANK"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EXPERT_STATISTIC_ITER_RANGE", "1-4")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")


def counts(path: str = "expert_statistic/rank0.safetensors") -> dict[str, list[int]]:
    return {key: tensor.tolist() for key, tensor in load_file(path).items()}


def play(recorder: ExpertRecorder, calls: int) -> None:
    """Two layers to an iteration."""
    for call in range(calls):
        recorder.set_iteration(call // 2)
        recorder.set_layer(call % 2)
        recorder.add(torch.tensor([[0, 2]]))


def test_the_range_holds_its_start_and_not_its_stop() -> None:
    play(ExpertRecorder(4, 2), 12)
    assert counts() == {f"{at}_{layer}": [1, 0, 1, 0] for at in (1, 2, 3) for layer in (0, 1)}
    meta = json.loads(Path("expert_statistic/meta_info.json").read_text())
    assert meta == {"num_experts": 4, "num_experts_per_token": 2}


def test_repeated_calls_add_up_in_the_file_of_the_rank(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("EXPERT_STATISTIC_PATH", "a/b")
    monkeypatch.setenv("RANK", "3")
    recorder = ExpertRecorder(3, 1)
    for chosen in ([0, 1], [1, -1], []):
        recorder.set_iteration(1)
        recorder.set_layer(7)
        recorder.add(torch.tensor(chosen, dtype=torch.int32))
    recorder.close()
    assert os.listdir("a/b") == ["rank3.safetensors"]
    assert counts("a/b/rank3.safetensors") == {"1_7": [1, 2, 0]}


def test_switched_off_it_touches_nothing(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("EXPERT_STATISTIC_ITER_RANGE")
    handler = signal.getsignal(signal.SIGTERM)
    recorder = ExpertRecorder(1, 1)
    play(recorder, 12)
    recorder.close()
    assert (os.listdir(), signal.getsignal(signal.SIGTERM)) == ([], handler)


@pytest.mark.parametrize("written", ["5", "5-5", "9-2", "a-b", "-1-4", "1-2-3"])
def test_a_bad_range_is_refused(written: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("EXPERT_STATISTIC_ITER_RANGE", written)
    with pytest.raises(ValueError, match=f'ITER_RANGE is "{written}". Write START-STOP'):
        ExpertRecorder(4, 2)


def test_what_is_no_expert_is_refused() -> None:
    recorder = ExpertRecorder(4, 2)
    recorder.set_iteration(1)
    with pytest.raises(ValueError, match="expert 4 was chosen, but num_experts is 4"):
        recorder.add(torch.tensor([4]))
    with pytest.raises(TypeError, match="weights"):
        recorder.add(torch.tensor([0.5]))


@pytest.mark.parametrize(
    ("calls", "ending", "status", "keys"),
    [(6, "pass", 0, ["1_0", "1_1", "2_0", "2_1"]), (5, "1 / 0", 1, ["1_0", "1_1"])],
)
def test_an_early_exit_keeps_whole_iterations(
    calls: int, ending: str, status: int, keys: list[str]
) -> None:
    script = f"from test_probe import *; play(ExpertRecorder(4, 2), {calls}); {ending}"
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    assert subprocess.run([sys.executable, "-c", script], env=env).returncode == status
    assert sorted(counts()) == keys


@pytest.mark.parametrize(("own_handler", "status"), [(False, -signal.SIGTERM), (True, 7)])
def test_sigterm_keeps_whole_iterations_and_its_effect(own_handler: bool, status: int) -> None:
    def run() -> None:
        signal.signal(signal.SIGTERM, (lambda *_: os._exit(7)) if own_handler else signal.SIG_DFL)
        play(ExpertRecorder(4, 2), 5)
        signal.raise_signal(signal.SIGTERM)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join()
    assert (child.exitcode, sorted(counts())) == (status, ["1_0", "1_1"])


@pytest.mark.parametrize("name", BARRIER_SWITCHES)
@pytest.mark.parametrize("value", ["1", "true", "YES", "0", "no", ""])
def test_the_barrier_switches(name: str, value: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv(name, value)
    barrier = runpy.run_path(pacegate_probe.__file__)["barrier"]
    barrier(torch.ones(1))  # With no process group, there is nobody to wait for.
    dist.init_process_group("gloo", Path("rendezvous").resolve().as_uri(), rank=0, world_size=1)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profiler:
        barrier(torch.ones(1))
    dist.destroy_process_group()
    seen = {event.name for event in profiler.events()}
    assert ({"pacegate barrier", "gloo:all_reduce"} <= seen) == (value in ("1", "true", "YES"))


def test_the_barrier_uses_the_device_of_the_tensor(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PACEGATE_BARRIER", "1")
    devices = []
    monkeypatch.setattr(dist, "is_initialized", lambda: True)
    monkeypatch.setattr(dist, "all_reduce", lambda zeros, group: devices.append(zeros.device.type))
    runpy.run_path(pacegate_probe.__file__)["barrier"](torch.ones(1, device="meta"))
    assert devices == ["meta"]


def test_the_timer_waits_for_the_device(monkeypatch: pytest.MonkeyPatch) -> None:
    # As on a GPU, a step only queues its work, and the time passes in synchronize().
    work = iter([9.0, 9.0, 0.5, 0.25, 2.0])
    queued: list[float] = []
    done: list[float] = []
    monkeypatch.setattr(torch.cuda, "synchronize", lambda _: done.append(sum(queued)))
    monkeypatch.setattr(time, "perf_counter", lambda: done[-1])
    latency, rate = measure(
        "step", lambda: queued.append(next(work)), iterations=3, warmup=2, tokens=8, device="cuda"
    )
    assert latency["samples"] == [0.5, 0.25, 2.0]
    assert (rate["value"], rate["samples"], rate["unit"]) == (16, [16, 32, 4], "tokens/s")


def test_zero_iterations_are_refused() -> None:
    with pytest.raises(ValueError, match="iterations is 0"):
        measure("step", lambda: None, iterations=0)


def test_zero_time_divides_nothing(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(time, "perf_counter", lambda: 1.0)
    _, rate = measure("step", lambda: None, iterations=2, tokens=8, device="cpu")
    assert "no time elapsed" in str(rate["failure"])


def test_only_rank_zero_reports(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    measurements = measure("step", lambda: None, iterations=2)
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        report(measurements)
    assert json.loads(capsys.readouterr().out) == {"version": 1, "measurements": measurements}
