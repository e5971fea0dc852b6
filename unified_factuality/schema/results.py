"""The record that lies beside a prediction file: how it was made, and what it scored."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from unified_factuality.schema.predictions import TaskName
from unified_factuality.schema.records import Split

FORMAT_VERSION = 1


class Group(Struct, frozen=True):
    """The scores of some of the items, such as those under negation."""

    items: int
    documents: int
    metrics: dict[str, float | None]
    intervals: dict[str, tuple[float, float] | None]


class Scores(Struct, frozen=True, kw_only=True):
    """An undefined metric is null.

    For a corpus with folds, `metrics` is the mean over folds and `pooled` is taken over all their documents at once.
    `intervals` are 95% intervals of `metrics`. `confusion` counts gold class, then predicted class.
    """

    signature: str
    items: int
    documents: int
    metrics: dict[str, float | None]
    intervals: dict[str, tuple[float, float] | None]
    pooled: dict[str, float | None] | None
    confusion: dict[str, dict[str, int]] | None
    caveat: str | None
    notes: tuple[str, ...] = ()
    groups: dict[str, Group] | None = None


class Setup(Struct, frozen=True):
    """What makes two runs the same but for their seed.

    `stamps` holds a digest for each config that was used. Its keys of two words are for all else that the result
    depends on: the code, its libraries' versions, and the files that settings name.
    """

    model: str
    settings: dict[str, Any]
    task: TaskName
    end_to_end: bool
    trained_on: tuple[str, ...]
    stamps: dict[str, str]

    def without_code(self) -> "Setup":
        return replace(self, stamps={name: digest for name, digest in self.stamps.items() if " " not in name})


class Result(Scores, frozen=True, kw_only=True):
    """One system's scores with one seed. `sample` marks invented data, and `pilot` is the N of `--sample`.

    `earlier_seconds` is the training time of the saved models that the run began from; null if it is not known.
    `left_out` counts the training sentences that also occur in held-out data, in the fold with the most.
    `unreadable` counts a language model's answers that could not be read. `note` stands beside the board's row.
    """

    config: str
    name: str
    seed: int
    split: Split
    folds: tuple[int, ...] | None
    digest: str
    sample: bool
    setup: Setup
    train_seconds: float | None = None
    earlier_seconds: float | None = None
    left_out: int = 0
    unreadable: int | None = None
    pilot: int | None = None
    note: str | None = None
    details: tuple[dict[str, Any], ...] = ()
    format_version: int = FORMAT_VERSION
