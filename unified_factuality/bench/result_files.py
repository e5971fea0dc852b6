"""The results folder: RESULTS/CONFIG/NAME/seed-N.jsonl, and beside it seed-N.json."""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import msgspec

from unified_factuality import atomic
from unified_factuality.bench.evaluation import Evaluation
from unified_factuality.errors import UserError
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Split
from unified_factuality.schema.results import FORMAT_VERSION, Result, Setup

DEFAULT = Path("results")
_DIFFERENCES = {"stamps": "other data", "model": "another model", "task": "another task"}
OTHER_FOLDS = "other folds"
OTHER_CODE = "other code or files"


def predictions_path(folder: Path, seed: int, split: Split) -> Path:
    return folder / f"seed-{seed}{'' if split == 'test' else f'.{split}'}.jsonl"


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,199}", name):
        raise UserError(f"{name!r} cannot name a result: it is a folder's name, so no slashes and no leading dot")
    return name


def read_result(path: Path) -> Result:
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        if isinstance(version := content.get("format_version"), int) and version > FORMAT_VERSION:
            raise UserError("a newer release wrote this result", path, hint="Upgrade unified_factuality.")
        return msgspec.convert(content, Result)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"the result is damaged: {error}", path) from error


def results_in(folder: Path) -> dict[Path, Result]:
    """The results of one name, by their prediction file."""
    return {path.with_suffix(".jsonl"): read_result(path) for path in sorted(folder.glob("seed-*.json"))}


def conflict(folder: Path, setup: Setup, scored: Evaluation | Result) -> str | None:
    """Why a result may not go into this folder. One with more folds may take the place of one with fewer."""
    results = results_in(folder).values()
    for result in results:
        theirs, ours = result.setup.without_code(), setup.without_code()
        for field in Setup.__struct_fields__:
            if getattr(theirs, field) != getattr(ours, field):
                return _DIFFERENCES.get(field, f"other {field.replace('_', ' ')}")
        if result.pilot != scored.pilot:
            return "another --sample"
    if any(r.split == scored.split and not set(r.folds or ()) <= set(scored.folds or ()) for r in results):
        return OTHER_FOLDS
    return OTHER_CODE if any(result.setup != setup for result in results) else None


def refuse_conflict(folder: Path, setup: Setup, scored: Evaluation | Result) -> None:
    if reason := conflict(folder, setup, scored):
        other_way = "replace it with --force" if reason == OTHER_CODE else "delete it"
        raise UserError(f"this name has a result with {reason}", folder, hint=f"Choose another --name, or {other_way}.")


def set_aside(folder: Path, paths: Iterable[Path]) -> Path:
    """Moves results, given by their prediction files, to where the leaderboard does not look."""
    parent = folder.parents[1] / ".replaced" / folder.parent.name
    parent.mkdir(parents=True, exist_ok=True)
    aside = next(place for number in count(1) if not (place := parent / f"{folder.name}.{number}").exists())
    aside.mkdir()
    for path in paths:
        for file in filter(Path.exists, (path.with_suffix(".json"), path)):
            file.rename(aside / file.name)
    return aside


def encode_lines(predictions: Iterable[Prediction]) -> bytes:
    return msgspec.json.Encoder().encode_lines(predictions)


def write_result(folder: Path, result: Result, predictions: Iterable[Prediction]) -> None:
    refuse_conflict(folder, result.setup, result)
    path = predictions_path(folder, result.seed, result.split)
    path.with_suffix(".json").unlink(missing_ok=True)  # so that a kill cannot pair it with other predictions
    atomic.write_bytes(path, encode_lines(predictions))
    atomic.write_bytes(path.with_suffix(".json"), msgspec.json.format(msgspec.json.encode(result)) + b"\n")
