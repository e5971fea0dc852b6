"""The encoder against stock transformers, on `uw` in $UF_DATA. MODEL is a packaged model's name, or a folder.

python -m benchmarks.encoder_speed annotate MODEL    sentences a second, against a batched pipeline
python -m benchmarks.encoder_speed commands MODEL    whole `uf annotate` commands, against the rules
python -m benchmarks.encoder_speed train             time to a correlation, against transformers.Trainer
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorWithPadding,
    PrinterCallback,
    Trainer,
    TrainingArguments,
    pipeline,
)

from benchmarks.timing import cost_of, script
from unified_factuality.models.mention.encoder.heads import for_raw_text
from unified_factuality.models.mention.encoder.model import Encoder
from unified_factuality.models.mention.encoder.scorer import Event
from unified_factuality.models.mention.encoder.windows import Item, sentences_of, windows_of, words_of
from unified_factuality.models.neural import hardware
from unified_factuality.models.neural.process import keep_freed_memory
from unified_factuality.models.packaged import folder_of
from unified_factuality.models.protocol import Context
from unified_factuality.schema.records import Document, Sentence
from unified_factuality.store.reading import Store
from unified_factuality.views.overlap import Keys, all_keys, without

TURN = 512  # sentences: the ways take turns, so that a busy machine slows them alike

Report = dict[str, Any]
Scores = tuple[Any, Any]  # gold and predicted
Events = Sequence[Sequence[Event]]


@contextmanager
def timed(report: Report) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    report.update(seconds=round(time.perf_counter() - wall, 1), cpu_seconds=round(time.process_time() - cpu, 1))


def stock_classifier(model: Encoder) -> Any:
    """The same weights as a token classifier with two outputs, in bf16 where the hardware has it."""
    head, network = for_raw_text(model.heads), model.network
    network.merge()
    network.encoder.model.config.num_labels = 2
    stock = AutoModelForTokenClassification.from_config(network.encoder.model.config)  # type: ignore[no-untyped-call]
    stock.base_model.load_state_dict(network.encoder.model.state_dict())
    stock.classifier.load_state_dict({"weight": network.shared + network.own[head], "bias": network.bias[head]})
    return stock.eval().to(torch.bfloat16 if hardware.uses_bf16() else torch.float32)


def stock_annotator(model: Encoder, stock: Any, batch_size: int) -> Callable[[Sequence[Sentence]], Events]:
    """It is given the same spelling of each sentence."""
    head, network, tokenizer = for_raw_text(model.heads), model.network, model.network.encoder.tokenizer
    # This task returns a model's outputs as they are; `token-classification` would put the scores through a softmax.
    piped = pipeline("feature-extraction", stock, tokenizer=tokenizer, batch_size=batch_size, device=hardware.device())

    def annotate(sentences: Sequence[Sentence]) -> Events:
        texts = [words_of(sentence.text).text for sentence in sentences]
        outputs: Any = piped(texts, return_tensors=True)
        found: list[list[Event]] = [[] for _ in sentences]
        for window in windows_of(network.encoder, [Item(sentence, head, True) for sentence in sentences]):
            rows = outputs[window.item][0][window.reads].tolist()
            found[window.item] += [(s, min(3, max(-3, rows[at][0]))) for s, at, _ in window.words if rows[at][1] > 0]
        return found

    return annotate


def quality(found: Events, documents: Sequence[Document]) -> Report:
    """A gold event that was not found counts as +3, so that each system's MAE is over the same events."""
    ours = {(at, span): score for at, events in enumerate(found) for span, score in events}
    gold = {(at, m.spans[0]): m.score or 0 for at, document in enumerate(documents) for m in document.mentions}
    mae = np.mean([abs(ours.get(key, 3) - score) for key, score in gold.items()])
    return {"mae": round(float(mae), 4), "f1": round(2 * len(ours.keys() & gold) / (len(ours) + len(gold)), 4)}


def annotation(folder: Path, count: int, batch_sizes: Sequence[int]) -> Report:
    """Loading is not timed, and each way warms up on four sentences."""
    everything = Store().splits("uw")["validation"]
    documents = [everything[at] for at in sorted(random.Random(0).sample(range(len(everything)), count))]
    sentences = [Sentence("0", document.sentences[0].text) for document in documents]
    model = Encoder.load(folder)
    head, stock = for_raw_text(model.heads), stock_classifier(model)

    def unrounded(sentences: Sequence[Sentence]) -> Events:
        items = [Item(sentence, head, True) for sentence in sentences]
        return model.network.scorer().events(items)

    ways: dict[str, Callable[[Sequence[Sentence]], Events]] = {
        "ours": lambda sentences: list(model.find_events(sentences)),
        "ours in torch": unrounded,
        **{f"pipeline, batches of {size}": stock_annotator(model, stock, size) for size in batch_sizes},
    }
    report: Report = {"sentences": count, "events": sum(len(document.mentions) for document in documents)}
    found: dict[str, list[Sequence[Event]]] = {name: [] for name in ways}
    seconds, cpu_seconds = dict.fromkeys(ways, 0.0), dict.fromkeys(ways, 0.0)
    for way in ways.values():
        way(sentences[:4])
    for start in range(0, count, TURN):
        for name, way in ways.items():
            wall, cpu = time.perf_counter(), time.process_time()
            found[name] += way(sentences[start : start + TURN])
            seconds[name] += time.perf_counter() - wall
            cpu_seconds[name] += time.process_time() - cpu
    for name in ways:
        rates = {"per_second": round(count / seconds[name], 1), "per_cpu_second": round(count / cpu_seconds[name], 1)}
        report[name] = rates | quality(found[name], documents)
    return report


def whole_commands(model: str, counts: Sequence[int]) -> Report:
    """Sentences of `uw` train, one a paragraph. The first use makes the graph; no download is timed."""
    texts = [words_of(document.sentences[0].text).text for document in Store().splits("uw")["train"]]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UF_CACHE"] = folder

        def cost(model: str, count: int) -> Report:
            path = Path(folder, "text.txt")
            path.write_text("\n\n".join(islice(cycle(texts), count)), "utf-8")
            spent = cost_of([script("uf"), "annotate", path, "--model", model, "--json"])
            return {name: round(value, 1) for name, value in asdict(spent).items()}

        report = {f"{model}, first use": cost(model, 1)}
        return report | {f"{each}, {count}": cost(each, count) for count in counts for each in (model, "rule-based")}


def train_ours(base: str, epochs: int, train: list[Document], validation: list[Document], layers: int) -> Scores:
    keep_freed_memory()  # as `uf-bench` does. The Trainer runs later, and so gains from it too
    hardware.seed_all(0)
    model = Encoder(base, epochs, layers=layers)
    with tempfile.TemporaryDirectory() as folder:
        model.fit(train, [], Context("mention", 0, Path(folder)))
    return [m.score for d in validation for m in d.mentions], [answer.score for answer in model.predict(validation)]


def train_stock(base: str, epochs: int, train: list[Document], validation: list[Document]) -> Scores:
    """All layers, lr 6e-5, batches of 16 grouped by length and padded per batch, fused AdamW, bf16 where there is."""
    tokenizer: Any = AutoTokenizer.from_pretrained(base)

    def rows(documents: Sequence[Document]) -> Iterator[Report]:
        for sentence, mentions in (pair for document in documents for pair in sentences_of(document) if pair[1]):
            tokens = tokenizer(sentence.text)
            scores = {tokens.char_to_token(mention.spans[0].start): mention.score for mention in mentions}
            labels = [scores.get(at, np.nan) for at in range(len(tokens["input_ids"]))]
            yield {"input_ids": tokens["input_ids"], "labels": labels}

    def collate(batch: list[Report]) -> Any:
        padded = DataCollatorWithPadding(tokenizer)([{"input_ids": row["input_ids"]} for row in batch])
        labels = torch.nn.utils.rnn.pad_sequence([torch.tensor(row["labels"]) for row in batch], True, np.nan)
        return {**padded, "labels": labels}

    class Regression(Trainer):
        def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, *_: Any, **__: Any) -> Any:
            labels: Tensor = inputs.pop("labels")
            outputs, marked = model(**inputs), ~labels.isnan()
            loss = torch.nn.functional.smooth_l1_loss(outputs.logits[marked][:, 0].float(), labels[marked], beta=0.5)
            return (loss, outputs) if return_outputs else loss

    hardware.seed_all(0)
    model = AutoModelForTokenClassification.from_pretrained(base, num_labels=1)
    torch.nn.init.constant_(model.classifier.bias, 2.5)
    held_out: Any = sorted(rows(validation), key=lambda row: len(row["input_ids"]))
    examples: Any = list(rows(train))
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            num_train_epochs=epochs,
            learning_rate=6e-5,
            warmup_steps=0.06,
            weight_decay=0.01,
            per_device_train_batch_size=16,
            per_device_eval_batch_size=32,
            train_sampling_strategy="group_by_length",
            optim="adamw_torch_fused",
            bf16=hardware.uses_bf16(),
            use_cpu=hardware.device().type == "cpu",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        stock = Regression(model, arguments, collate, examples)
        stock.remove_callback(PrinterCallback)
        stock.train()
        result: Any = stock.predict(held_out)
    marked = np.abs(result.label_ids) <= 3  # neither NaN nor the Trainer's own padding
    return result.label_ids[marked], result.predictions[marked][:, 0]


def training(base: str, layers: int, most_epochs: int, goal: float, count: int | None) -> Report:
    """Each way's shortest whole training that reaches the goal: one epoch, else two from the start, and so on.

    The clock covers loading, tokenising, training and one validation. `ratio` is null unless both reach the goal.
    """
    splits, report = Store().splits("uw"), dict[str, Any]()
    validation = splits["validation"][: count and count // 3]
    held_out = all_keys(map(Keys.of, validation))
    train = [rest for d in splits["train"][:count] if (rest := without(d, Keys.of(d), held_out))]
    ways: dict[str, Callable[..., Scores]] = {
        "ours": partial(train_ours, layers=layers),
        "transformers_trainer": train_stock,
    }
    for name, way in ways.items():
        tries = report[name] = []
        for epochs in range(1, most_epochs + 1):
            with timed(row := dict[str, Any](epochs=epochs)):
                gold, predicted = way(base, epochs, train, validation)
            pearson = float(np.corrcoef(gold, np.clip(predicted, -3, 3))[0, 1])
            tries.append(row | {"pearson": round(pearson, 4), "reached": pearson >= goal})
            print(name, tries[-1], file=sys.stderr, flush=True)
            if pearson >= goal:
                break
    ours, stock = (tries[-1] for tries in report.values())
    both = ours["reached"] and stock["reached"]
    return report | {"ratio": round(ours["seconds"] / stock["seconds"], 2) if both else None}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    annotate, whole, train = (commands.add_parser(name) for name in ("annotate", "commands", "train"))
    annotate.add_argument("model", type=folder_of)
    annotate.add_argument("--sentences", type=int, default=512)
    annotate.add_argument("--batch-sizes", type=int, nargs="+", default=[2, 4, 8, 32])
    whole.add_argument("model")
    whole.add_argument("--sentences", type=int, nargs="+", default=[1, 4000])
    train.add_argument("--encoder", default="FacebookAI/roberta-base")
    train.add_argument("--layers", type=int, default=8, help="that ours keeps")
    train.add_argument("--epochs", type=int, default=4, choices=range(1, 21), metavar="N", help="the most to try")
    train.add_argument("--goal", type=float, default=0.87)
    train.add_argument("--sentences", type=int, help="train on so many, and validate on a third as many")
    given = parser.parse_args(arguments)
    if given.command == "annotate":
        report = annotation(given.model, given.sentences, given.batch_sizes)
    elif given.command == "commands":
        report = whole_commands(given.model, given.sentences)
    else:
        report = training(given.encoder, given.layers, given.epochs, given.goal, given.sentences)
    setup = {"device": hardware.device().type, "threads": torch.get_num_threads()}
    print(json.dumps(setup | {"bf16": hardware.uses_bf16()} | report, indent=1))


if __name__ == "__main__":
    main()
