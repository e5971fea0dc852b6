"""Times SDIN's training steps, on UW sentences grouped to the shape of English DLEF.

Ours and `transformers.Trainer` train every weight of the same model from the same start, with dropout, on the same
batches, in bf16 where the hardware has it. Each way has its own process.

    uf-convert --download uw && python benchmarks/sdin_speed.py
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from unified_factuality.models.document.mentions import LabelledMention
from unified_factuality.models.document.sdin.examples import Example, Group
from unified_factuality.models.document.sdin.joint import Joint
from unified_factuality.models.document.training import ENCODERS
from unified_factuality.models.neural import hardware, trainer
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.neural.process import keep_freed_memory
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.schema.labels import LABELS
from unified_factuality.store.reading import Store

DOCUMENTS = (1150, 274, 279, 12, 12)  # Table 2 of Zhang et al., English, in the order of LABELS
MENTIONS = (4401, 574, 662, 37, 71)
LONGEST, BATCH_SIZE, LR = 150, 8, 1e-5
TRAINING_EPOCHS = 10 * 10 * 0.8  # passes over the corpus: ten folds, ten epochs, eight tenths of the documents

Batch = list[Example]
Tick = Callable[[], None]


def dlef_shaped(texts: Sequence[str], encoder: TextEncoder) -> list[Batch]:
    """As many documents as DLEF has. Table 2 gives only the mean number of mentions; 1 + Poisson spreads it."""
    chance = random.Random(0)
    sequences = [tuple(encoder.window(tokens, room=LONGEST - 2)) for tokens in encoder.tokenise(texts)]
    examples = []
    for size in 1 + np.random.default_rng(0).poisson(sum(MENTIONS) / sum(DOCUMENTS) - 1, sum(DOCUMENTS)):
        mentions = [LabelledMention(i, label) for i, label in enumerate(chance.choices(LABELS, MENTIONS, k=size))]
        group = Group(mentions, chance.choices(sequences, k=size))
        examples.append(Example.of(group, chance.choices(LABELS, DOCUMENTS)[0], True, chance))
    return trainer.shuffled_batches(examples, BATCH_SIZE, chance)


def sequences_of(batches: Sequence[Batch]) -> list[tuple[int, ...]]:
    return [sequence for batch in batches for example in batch for sequence in example.group.sequences]


class Padded(nn.Module):
    """SDIN on the encoder's own forward pass, padded to the batch's longest sentence."""

    def __init__(self, joint: Joint) -> None:
        super().__init__()
        self.joint = joint

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        encoder = self.joint.encoder
        rows = {"input_ids": [list(sequence) for sequence in sequences_of([batch])]}
        inputs = encoder.tokenizer.pad(rows, return_tensors="pt").to(encoder.model.device)
        vectors = encoder.model(**inputs).last_hidden_state[:, 0]
        return {"loss": self.joint.loss_of(self.joint.above_encoder(vectors, [e.group for e in batch]), batch)}


def ours(joint: Joint, batches: Sequence[Batch], tick: Tick) -> None:
    keep_freed_memory()  # as `uf-bench` does
    optimiser = trainer.optimiser_for(joint, trainer.Recipe(1, LR))
    for batch in batches:
        trainer.take_step(optimiser, joint.loss, batch, LR)
        tick()


def half_frozen(joint: Joint, batches: Sequence[Batch], tick: Tick) -> None:
    """`--set frozen=0.5`, which learns something else. The frozen layers' one pass before the epochs is not timed."""
    joint.encoder.freeze(0.5)
    with joint.encoder.remembering(sequences_of(batches)):
        ours(joint.train(), batches, tick)


def stock_trainer(joint: Joint, batches: Sequence[Batch], tick: Tick) -> None:
    class Ticks(TrainerCallback):
        def on_step_end(self, *args: Any, **kwargs: Any) -> None:
            tick()

    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            max_steps=len(batches),
            per_device_train_batch_size=1,  # an item is a whole batch
            train_sampling_strategy="sequential",
            learning_rate=LR,
            lr_scheduler_type="constant",
            optim="adamw_torch_fused",
            max_grad_norm=0,  # SDIN does not clip
            bf16=hardware.uses_bf16(),
            use_cpu=hardware.device().type == "cpu",
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        dataset: Any = batches
        stock = Trainer(Padded(joint), arguments, lambda items: {"batch": items[0]}, dataset, callbacks=[Ticks()])
        stock.remove_callback(PrinterCallback)
        stock.train()


WAYS = {"transformers_trainer": stock_trainer, "ours": ours, "ours_half_frozen": half_frozen}


def _seconds(way: str, encoder: str, batches: Sequence[Batch]) -> tuple[float, float]:
    """By the clock and of CPU time. The first step, which allocates the optimiser's state, is not timed."""
    marks = []

    def tick() -> None:
        if hardware.device().type == "cuda":
            torch.cuda.synchronize()
        marks.append((time.perf_counter(), time.process_time()))

    hardware.seed_all(0)
    WAYS[way](Joint(load_encoder(encoder)).to(hardware.device()).train(), batches, tick)
    return marks[-1][0] - marks[0][0], marks[-1][1] - marks[0][1]


def measure(texts: Sequence[str], encoder: str, steps: int, rounds: int) -> dict[str, Any]:
    """Tokens are real ones, [CLS] and [SEP] included. The ways take turns, so that a busy machine slows them alike."""
    batches = dlef_shaped(texts, load_encoder(encoder))
    turns = [
        [batches[at % len(batches)] for at in range(start, start + steps + 1)]
        for start in range(0, rounds * steps, steps)
    ]
    with ExitStack() as stack:
        workers = {way: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for way in WAYS}
        timings = [[workers[way].submit(_seconds, way, encoder, turn).result() for way in WAYS] for turn in turns]
    seconds, cpu_seconds = np.array(timings).T  # each [ways, rounds]
    tokens = np.array([sum(map(len, sequences_of(turn[1:]))) for turn in turns])
    rates = dict(zip(WAYS, (tokens.sum() / seconds.sum(1)).tolist(), strict=True))
    ten_folds = TRAINING_EPOCHS * sum(map(len, sequences_of(batches)))
    return {
        "device": str(hardware.device()),
        "threads": torch.get_num_threads(),
        "precision": "bf16" if hardware.uses_bf16() else "fp32",
        "tokens": int(tokens.sum()),
        "tokens_per_second": rates,
        "tokens_per_cpu_second": dict(zip(WAYS, (tokens.sum() / cpu_seconds.sum(1)).tolist(), strict=True)),
        "in_each_round": dict(zip(WAYS, (tokens / seconds).round().tolist(), strict=True)),
        "speedup": {way: rates["ours"] / rates[way] for way in WAYS if way != "ours"},
        "ten_folds": {"tokens": ten_folds, "hours": ten_folds / rates["ours"] / 3600},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="the store; default $UF_DATA")
    parser.add_argument("--encoder", default=ENCODERS["en"])
    parser.add_argument("--steps", type=int, default=6, help="timed batches of eight documents, in each round")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    if min(given.steps, given.rounds) < 1:
        parser.error("--steps and --rounds must be at least 1")
    documents = Store(given.data).splits("uw")["train"]
    texts = [d.sentences[index].text for d in documents for index in sorted({m.sentence for m in d.mentions})]
    print(json.dumps(measure(texts, given.encoder, given.steps, given.rounds), indent=2))


if __name__ == "__main__":
    main()
