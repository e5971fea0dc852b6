"""Scores an annotator on sentences that each test one construction.

    python benchmarks/probes.py MODEL [FILE]

MODEL is what `uf annotate --model` takes. FILE is tab-separated, with the columns text, trigger, expected and, if you
like, kind. It defaults to the model-written contrasts/held_out.tsv. `found` is the share that is right when the model
has to find the event itself, and `given` the share when it is told where the event is.
"""

import argparse
import csv
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import unified_factuality as uf
from unified_factuality.schema.records import Document

HELD_OUT = Path(__file__).with_name("contrasts") / "held_out.tsv"
EXPECTED: dict[str, Callable[[float], bool]] = {
    "negative": lambda score: score <= -0.5,
    "certain": lambda score: score >= 2,
    "positive": lambda score: score >= 0.5,
    "possible": lambda score: 0 < score < 2.5,
    "uncertain": lambda score: abs(score) < 2,
}


class Probe(NamedTuple):
    text: str
    trigger: str
    expected: str
    kind: str = "all"

    @property
    def span(self) -> tuple[int, int]:
        if not (match := re.search(rf"\b{re.escape(self.trigger)}\b", self.text)):
            raise ValueError(f"{self.trigger!r} is no word of {self.text!r}")
        return match.span()

    def accepts(self, score: float | None) -> bool:
        return score is not None and EXPECTED[self.expected](score)


def read_probes(path: Path) -> list[Probe]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [Probe(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def score_of_trigger(probe: Probe, document: Document) -> float | None:
    """None if the trigger is not among the document's events."""
    for mention in document.mentions:
        offset = document.sentences[mention.sentence].start or 0
        if any(span.start <= probe.span[0] - offset < span.end for span in mention.spans):
            return mention.score
    return None


def measure(model: str, probes: Sequence[Probe]) -> dict[str, Any]:
    annotate, texts = uf.Annotator(model), [probe.text for probe in probes]
    report: dict[str, Any] = {"probes": len(probes)}
    for name, events in (("found", None), ("given", [[probe.span] for probe in probes])):
        right_by_kind: dict[str, list[bool]] = {}
        missed = []
        for probe, document in zip(probes, annotate(texts, events=events), strict=True):
            score = score_of_trigger(probe, document)
            right_by_kind.setdefault(probe.kind, []).append(probe.accepts(score))
            if not probe.accepts(score):
                missed.append(f"{probe.text} | {probe.trigger}: {score}, not {probe.expected}")
        report[name] = {
            "right": round(1 - len(missed) / len(probes), 3),
            "by_kind": {kind: f"{sum(right)}/{len(right)}" for kind, right in right_by_kind.items()},
            "missed": missed,
        }
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("file", type=Path, nargs="?", default=HELD_OUT)
    parser.add_argument("--misses", action="store_true", help="list the sentences that it gets wrong")
    arguments = parser.parse_args()
    report = measure(arguments.model, read_probes(arguments.file))
    if not arguments.misses:
        del report["found"]["missed"], report["given"]["missed"]
    print(json.dumps(report, indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
