"""Where jobs run: here, in a pool of processes, or on a Dask cluster."""

import contextlib
import itertools
import multiprocessing
import os
import queue
import shutil
import subprocess
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path
from urllib.parse import urlsplit

import filelock

from unified_factuality import progress
from unified_factuality.bench.jobs import Fit, execute
from unified_factuality.errors import UserError
from unified_factuality.models.neural.process import keep_freed_memory
from unified_factuality.text.fingerprints import short_hash

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
_ONE_CHILD = threading.Lock()
_RESUME = "Finished jobs are kept: the same command goes on from there."


def run_fits(fits: Sequence[Fit], jobs: int, scheduler: str | None) -> None:
    if not (pending := [fit for fit in fits if not fit.is_done]):
        return
    if scheduler:
        finished = _on_cluster(pending, scheduler)
    else:
        finished = _in_processes(pending, min(jobs, len(pending))) if jobs > 1 else map(execute, pending)
    with progress.bar(f"{len(pending)} jobs", len(pending)) as advance:
        for _ in finished:
            advance(1)


def _gpus() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.split(",") if name.strip()]
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    return listing.stdout.split() if listing.returncode == 0 else []


def worker_environments(count: int, cores: int, gpus: Sequence[str]) -> list[dict[str, str]]:
    """The cores are divided, and GPUs dealt in turn."""
    threads = dict.fromkeys(_THREAD_SETTINGS, str(max(1, cores // count)))
    return [threads | ({"CUDA_VISIBLE_DEVICES": gpus[at % len(gpus)]} if gpus else {}) for at in range(count)]


def _execute_in_worker(fit: Fit) -> None:
    os.chdir(fit.cwd)
    keep_freed_memory()
    progress.hide()  # several workers would draw over each other
    execute(fit)


def _in_processes(fits: Sequence[Fit], count: int) -> Iterator[None]:
    import loky

    # A pool of one per worker, since each needs its own environment. `timeout` ends workers whose parent was killed.
    pools = [
        loky.ProcessPoolExecutor(1, timeout=5, env=e) for e in worker_environments(count, loky.cpu_count(), _gpus())
    ]
    idle: queue.SimpleQueue[loky.ProcessPoolExecutor] = queue.SimpleQueue()
    for pool in pools:
        idle.put(pool)

    def dispatch(fit: Fit) -> None:
        pool = idle.get()
        try:
            pool.submit(_execute_in_worker, fit).result()
        finally:
            idle.put(pool)

    threads = ThreadPoolExecutor(count)
    try:
        with warnings.catch_warnings():
            # loky replaces a worker that has grown, between jobs. After a neural model that is usual, and harmless.
            warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
            for future in as_completed([threads.submit(dispatch, fit) for fit in fits]):
                yield future.result()
    except BrokenExecutor as error:
        raise UserError("a worker process died, perhaps for want of memory", hint=_RESUME) from error
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=True)


def dask_environment(place: int, neighbours: int) -> dict[str, str]:
    """The share of one of a machine's Dask workers. Left to Dask, each would get one thread and the first GPU."""
    import loky

    # Under Slurm, the cores and GPUs that the process may use are its share already.
    cores = min(os.cpu_count() or 1, loky.cpu_count() * neighbours)
    environment = worker_environments(neighbours, cores, _gpus())[place]
    chosen = {name: os.environ[name] for name in _THREAD_SETTINGS if os.environ.get(name, "1") != "1"}
    return environment | chosen


@contextlib.contextmanager
def _free_place(folder: Path, machine: str) -> Iterator[int]:
    """The lowest number that no running job on this machine holds. Workers come and go, so their order will not do."""
    for place in itertools.count():
        lock = filelock.FileLock(folder / f"{short_hash(machine)}-{place}.lock", timeout=0)
        with contextlib.suppress(filelock.Timeout):
            lock.acquire()
            break
    try:
        yield place
    finally:
        lock.release()


def _beside_worker(fit: Fit) -> None:
    """In a child of the Dask worker, whose own threads draw from `random` and so would unseed the job."""
    import distributed
    import loky

    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may have no children
    machine = str(urlsplit(distributed.get_worker().address).hostname)
    with _ONE_CHILD, _free_place(fit.folder.parent, machine) as place:
        neighbours = [
            address for address in distributed.get_client().nthreads() if urlsplit(address).hostname == machine
        ]
        environment = dask_environment(place, max(len(neighbours), place + 1))
        for last_try in (False, True):
            try:
                loky.get_reusable_executor(1, timeout=5, env=environment).submit(_execute_in_worker, fit).result()
                return
            except BrokenExecutor:
                if last_try:
                    raise


def _on_cluster(fits: Sequence[Fit], address: str) -> Iterator[None]:
    try:
        import distributed
    except ImportError as error:
        raise UserError("--scheduler needs Dask", hint='In the checkout, run: pip install ".[cluster]"') from error
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            for future in distributed.as_completed(client.map(_beside_worker, fits, pure=False), loop=client.loop):
                yield future.result()
        except (distributed.KilledWorker, BrokenExecutor) as error:
            raise UserError("one job keeps killing its worker, perhaps for want of memory", hint=_RESUME) from error
