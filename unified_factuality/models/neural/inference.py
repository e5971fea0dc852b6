"""The quickest way to run a trained encoder: on a CPU, a cached 8-bit graph in ONNX Runtime, with no torch."""

import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from loky import cpu_count
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from unified_factuality import progress
from unified_factuality.atomic import replacing
from unified_factuality.errors import UserError
from unified_factuality.models.neural.cache import mark_used, trim
from unified_factuality.models.neural.process import forced_precision
from unified_factuality.models.neural.tokens import LONGEST, Rows, Tokeniser, runs_of
from unified_factuality.models.neural.weights import WORDS, Array, Pinned, Weights, download
from unified_factuality.paths import cache_folder
from unified_factuality.text.fingerprints import short_hash

if TYPE_CHECKING:
    from unified_factuality.models.neural.text_encoder import TextEncoder

_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_CPU = ["CPUExecutionProvider"]


def fast_encoder(
    identity: str, build: Callable[[], "TextEncoder"], pinned: Pinned | None = None
) -> "GraphEncoder | TextEncoder":
    """An encoder to predict with. `identity` must change when its weights do.

    `build` loads it in torch, with any adapter merged. That is needed on a GPU, for a forced precision, and for an
    architecture unlike BERT. It also gives the weights for a new graph, unless `pinned` says where they are.
    """
    if _prefers_torch():
        return build()
    code = [Path(__file__).with_name(name).read_bytes() for name in ("graph.py", "inference.py", "weights.py")]
    path = cache_folder() / "graphs" / f"{short_hash(repr((identity, code)))}.safetensors"
    with suppress(OSError, SafetensorError):  # not made yet, or damaged
        return GraphEncoder(path)
    if pinned:
        _write(download(pinned), path)
    else:
        encoder = build()
        if not encoder.packs or encoder.model.config.hidden_act != "gelu":
            return encoder
        arrays = {name: value.cpu().numpy() for name, value in encoder.model.state_dict().items()}
        _write(Weights(encoder.model.config, encoder, arrays), path)
    return GraphEncoder(path)


def folder_identity(folder: Path) -> str:
    """Changes when a file in the folder does. It reads no weights, which would take longer than a sentence does."""
    files = sorted((str(path), path.stat()) for path in folder.resolve().rglob("*") if path.is_file())
    return short_hash(repr([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in files]))


class GraphEncoder(Tokeniser):
    """Runs the file that `fast_encoder` wrote. Word embeddings are read from it as they are needed."""

    def __init__(self, path: Path) -> None:
        file: Any = safe_open(path, "np")
        super().__init__(file.get_tensor("tokeniser").tobytes().decode(), int(file.metadata()["positions"]))
        self._path, self._file = path, file  # it must stay open
        self._words = file.get_slice("words")
        self._session = _session(file.get_tensor("graph").tobytes(), file.get_tensor("check").tobytes())
        self.width: int = self._words.get_shape()[1]
        mark_used(path)

    def __reduce__(self) -> tuple[Any, ...]:
        """For programs that hand a model to other processes."""
        return GraphEncoder, (self._path,)

    def vectors(self, sequences: Rows, reads: Rows) -> Array:
        """The vectors at each sequence's positions `reads`, one after another: [positions, width]."""

        def run(batch: list[int]) -> dict[int, Array]:
            words = np.array([[self._words[token] for token in sequences[at]] for at in batch], np.float32)
            (hidden,) = self._session.run(None, {"words": words})
            return {at: rows[list(reads[at])] for at, rows in zip(batch, hidden, strict=True)}

        found: dict[int, Array] = {}
        with ThreadPoolExecutor(_threads()) as pool:
            for part in pool.map(run, _batches(sequences)):
                found.update(part)
        return np.concatenate([np.empty((0, self.width), np.float32), *(found[at] for at in range(len(sequences)))])


def _batches(sequences: Rows) -> Iterator[list[int]]:
    """Indices of sequences of one length. Nothing is padded, so no sequence changes another's vectors."""
    by_length: dict[int, list[int]] = {}
    for at, ids in enumerate(sequences):
        by_length.setdefault(len(ids), []).append(at)
    for length, group in by_length.items():
        for run in runs_of([length] * len(group), LONGEST):
            yield group[run]


def _threads() -> int:
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else int(cpu_count())


def _prefers_torch() -> bool:
    """Importing torch takes seconds, so it is asked about a GPU only where a driver is installed."""
    if not find_spec("torch") or not find_spec("transformers"):
        return False
    if forced_precision():
        return True
    if not shutil.which("nvidia-smi") and not shutil.which("rocm-smi"):
        return False
    import torch

    return torch.cuda.is_available()


@cache
def _runtime() -> Any:
    """ONNX Runtime, which reports its use to Microsoft unless a variable forbids that while it is imported."""
    is_set = _NO_TELEMETRY in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        import onnxruntime
    finally:
        if not is_set:
            del os.environ[_NO_TELEMETRY]
    return onnxruntime


def _session(graph: bytes, check: bytes) -> Any:
    """`check` is `graph.overflow_check`, which is kept in the file so that reading it needs no import of onnx."""
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side instead
    options.enable_mem_pattern = False  # it would keep a plan for each shape
    options.log_severity_level = 3
    checking = onnxruntime.InferenceSession(check, options, _CPU)
    (sums,) = checking.run(None, {"words": np.full((8, 64), 255, np.uint8)})
    if (sums != 64 * 255 * 127).any():  # an x86 CPU without VNNI adds pairs of products in 16 bits
        options.add_session_config_entry("session.x64quantprecision", "1")  # exact, but half as fast
    slower = ["SkipLayerNormFusion", "BiasGeluFusion"]
    return onnxruntime.InferenceSession(graph, options, _CPU, disabled_optimizers=slower)


def _write(weights: Weights, path: Path) -> None:
    from unified_factuality.models.neural.graph import graph_of, overflow_check

    check = overflow_check()
    with progress.bar("preparing the model, once", None):
        parts: dict[str, Any] = {
            "graph": np.frombuffer(graph_of(weights, partial(_session, check=check)), np.uint8),
            "check": np.frombuffer(check, np.uint8),
            "tokeniser": np.frombuffer(weights.tokeniser.definition.encode(), np.uint8),
            "words": weights.arrays[WORDS].astype(np.float16),
        }
    try:
        with replacing(path) as draft:
            save_file(parts, draft, {"positions": str(weights.tokeniser.positions)})
    except (OSError, SafetensorError) as error:
        hint = "Set UF_CACHE to a folder that can be written, with 1 GB free."
        raise UserError(f"cannot keep the prepared model: {error}", path.parent, hint=hint) from error
    trim(path.parent)
