"""Serial, in processes and on a cluster: the same results, and a kill loses and repeats no finished job."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import distributed
import loky
import psutil
import pytest

import unified_factuality as uf
from unified_factuality.bench.executors import dask_environment, worker_environments

DICE = "tests.bench.plugins:Dice"
COMMAND = [sys.executable, "-m", "unified_factuality", "bench", "run", DICE, "dlef_en", "--task", "mention"]


@pytest.fixture
def serial(here, monkeypatch):
    """The predictions of a serial run. Later runs log their fits."""
    folder = uf.run(DICE, "dlef_en", task="mention", results=here / "serial")[0].folder
    monkeypatch.setenv("DICE_LOG", str(here / "log"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    return (folder / "seed-0.jsonl").read_bytes()


def signal_the_stalled(here, run, number, and_parent=False):
    while not (here / "log.stalled").is_symlink():
        assert run.poll() is None
        time.sleep(0.05)
    stalled = psutil.Process(int(str((here / "log.stalled").readlink())))
    for process in [stalled.parent()] * and_parent + [stalled]:
        process.send_signal(number)


def fits(here):
    return [json.loads(line) for line in (here / "log").read_text().splitlines()]


def predictions(here):
    return (here / "results/dlef_en/Dice+task=mention/seed-0.jsonl").read_bytes()


@pytest.mark.parametrize(("number", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes(number, code, here, serial):
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as run:
        signal_the_stalled(here, run, number)
        assert (run.wait(), b"Traceback" in run.stderr.read()) == (code, False)
    subprocess.run(COMMAND, check=True)
    assert list(Counter(key for key, _ in fits(here)).values()) == [1, 1, 1, 2, 1, 1, 1, 1, 1, 1]
    assert predictions(here) == serial


def test_processes(here, serial):
    (here / "log.stalled").symlink_to("never")
    subprocess.run([*COMMAND, "--jobs", "2"], check=True)
    assert (len(fits(here)), len({pid for _, pid in fits(here)})) == (10, 2)
    assert predictions(here) == serial


def test_a_dead_process_is_named(here, serial):
    with subprocess.Popen([*COMMAND, "--jobs", "2"], stderr=subprocess.PIPE) as run:
        signal_the_stalled(here, run, signal.SIGKILL)
        assert run.stderr.read().startswith(b"error: a worker process died")
    subprocess.run(COMMAND, check=True)
    assert predictions(here) == serial


@pytest.mark.parametrize("whole_worker", [True, False])
def test_a_cluster_that_loses_a_worker(whole_worker, here, serial, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, worker_dashboard_address="127.0.0.1:0", **loopback
        ) as cluster,
        subprocess.Popen([*COMMAND, "--scheduler", cluster.scheduler_address]) as run,
    ):
        signal_the_stalled(here, run, signal.SIGKILL, and_parent=whole_worker)
        assert run.wait() == 0
    assert sorted(Counter(key for key, _ in fits(here)).values()) == [1] * 9 + [2]
    assert set((here / "log.devices").read_text().split()) == {"4", "7"}
    assert run.pid not in {pid for _, pid in fits(here)}
    assert predictions(here) == serial


def test_workers_get_a_gpu_each_and_share_the_cores():
    environments = worker_environments(3, 16, ["4", "7"])
    assert [(e["CUDA_VISIBLE_DEVICES"], e["OMP_NUM_THREADS"]) for e in environments] == [
        ("4", "5"),
        ("7", "5"),
        ("4", "5"),
    ]
    assert "CUDA_VISIBLE_DEVICES" not in worker_environments(3, 2, [])[0]


@pytest.mark.parametrize(
    ("own_cores", "gpus", "threads", "expected"),
    [(64, "0,1", "1", ("32", "1")), (8, "5", "1", ("8", "5")), (64, "0,1", "3", ("3", "1"))],
    ids=["a whole machine", "a Slurm job's share", "threads chosen by the user"],
)
def test_a_dask_worker_shares_its_own_machine(own_cores, gpus, threads, expected, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(loky, "cpu_count", lambda: own_cores)
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", gpus)
    environment = dask_environment(1, 2)
    assert (environment["OMP_NUM_THREADS"], environment["CUDA_VISIBLE_DEVICES"]) == expected
