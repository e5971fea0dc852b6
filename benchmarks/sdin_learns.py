"""Checks that SDIN with a real BERT learns what `mention-vote` cannot. The corpus is generated: this is no result.

Each document has two mentions with different labels. The one from an authority gives the document's label, and
only its words tell it from the other. Training, validation and test have no event in common.

    python benchmarks/sdin_learns.py --language zh
"""

import argparse
import json
import random
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import torch
from msgspec.structs import replace

from unified_factuality.models.document.sdin.model import Sdin
from unified_factuality.models.document.training import document_f1
from unified_factuality.models.document.vote import MentionVote
from unified_factuality.models.protocol import Context, Model
from unified_factuality.schema.labels import LABEL_SCORES, Label
from unified_factuality.schema.records import Document, Mention, Sentence, Span

MARGIN = 0.2  # of micro-F1, for "clearly"


class Phrases(NamedTuple):
    authorities: str
    others: str
    subjects: str
    triggers: str
    frames: dict[Label, str]


PHRASES = {
    "en": Phrases(
        "officials police ministers regulators",
        "bloggers fans tabloids neighbors",
        "schools banks shops ports mines farms hotels clinics parks mills",
        "close open move merge expand",
        {"CT+": "{} say {} will {}", "PS+": "{} say {} may {}", "CT-": "{} say {} will not {}"},
    ),
    "zh": Phrases(
        "官方 警方 政府 法院",
        "网友 粉丝 小报 邻居",
        "学校 银行 商店 港口 煤矿 农场 酒店 诊所 公园 工厂",
        "关闭 开放 搬迁 合并 扩建",
        {"CT+": "{}称{}将{}", "PS+": "{}称{}可能{}", "CT-": "{}称{}不会{}"},
    ),
}


def generate(language: str, sizes: tuple[int, int, int]) -> list[list[Document]]:
    """Training, validation and test documents."""
    phrases, chance = PHRASES[language], random.Random(0)
    events = list(product(phrases.subjects.split(), phrases.triggers.split()))
    chance.shuffle(events)

    def document(name: str, subject: str, trigger: str) -> Document:
        labels = chance.sample(list(phrases.frames), 2)
        sources = [chance.choice(group.split()) for group in (phrases.authorities, phrases.others)]
        sentences, mentions = [], []
        for i, (source, label) in enumerate(chance.sample(list(zip(sources, labels, strict=True)), 2)):
            sentences.append(Sentence(str(i), text := phrases.frames[label].format(source, subject, trigger)))
            span = Span(len(text) - len(trigger), len(text))
            mentions.append(Mention(f"{name}/{i}", i, (span,), (), trigger, LABEL_SCORES[label], label))
        return Document(name, name, "generated", language, tuple(sentences), tuple(mentions), label=labels[0])

    return [
        [document(f"generated/{part}-{i}", *chance.choice(pool)) for i in range(size)]
        for part, (size, pool) in enumerate(zip(sizes, (events[:30], events[30:40], events[40:]), strict=True))
    ]


def check(language: str, sizes: tuple[int, int, int], **settings: Any) -> dict[str, Any]:
    train, validation, test = generate(language, sizes)
    sdin = Sdin(**settings)
    models: dict[str, Model] = {"mention-vote": MentionVote(), "sdin": sdin}
    answers, started = {}, time.process_time()
    for name, model in models.items():
        with tempfile.TemporaryDirectory() as folder:
            model.fit(train, validation, Context("document", 0, Path(folder)))
        answers[name] = list(model.predict([replace(document, label=None) for document in test]))
    scores = {name: document_f1(test, [answer.label for answer in found]) for name, found in answers.items()}
    heaviest = (max(answer.weights or (), key=lambda weight: weight.weight) for answer in answers["sdin"])
    deciding = sum(d.mentions[weight.sentence].label == d.label for d, weight in zip(test, heaviest, strict=True))
    return {
        "passed": scores["sdin"] >= scores["mention-vote"] + MARGIN,
        "micro_f1": scores,
        "deciding_mention_weighs_most": deciding / len(test),
        **sdin.details,
        "cpu_seconds": round(time.process_time() - started),
        "threads": torch.get_num_threads(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--language", choices=list(PHRASES), default="en")
    parser.add_argument("--encoder", default="")
    parser.add_argument("--documents", type=int, default=200, help="for training")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--lr", type=float, default=5e-5)
    parser.add_argument("--frozen", type=float, default=0.0)
    given = vars(parser.parse_args())
    found = check(given.pop("language"), (given.pop("documents"), 40, 100), **given)
    print(json.dumps(found, indent=2))
    raise SystemExit(not found["passed"])


if __name__ == "__main__":
    main()
